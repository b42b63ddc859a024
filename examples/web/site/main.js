import init, { Demo } from "./uniformly_web.js";

/** After this many frames without a change, the picture has settled and drawing stops. */
const SETTLING_FRAMES = 16;

const canvas = document.querySelector("canvas");
const status = document.querySelector("[role=status]");
const [taa, orbit, saturation, lose, restore] = ["taa", "orbit", "saturation", "lose", "restore"].map((id) =>
  document.getElementById(id),
);
for (const kind of ["error", "unhandledrejection"]) {
  addEventListener(kind, (event) => (status.textContent = `${event.reason ?? event.error}`));
}

await init();
const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
if (!context) throw new Error("this browser has no WebGL2");
const demo = new Demo(context);

let angle = 0;
let framesLeft = 0;
let frameRequest = 0;

function drawFrame() {
  if (context.isContextLost()) return;
  if (orbit.checked) angle += 0.004;
  demo.draw(angle, taa.checked, saturation.valueAsNumber);
  if (!orbit.checked) framesLeft -= 1;
  if (orbit.checked || framesLeft > 0) frameRequest = requestAnimationFrame(drawFrame);
  else status.textContent = "At rest";
}

function startDrawing() {
  if (context.isContextLost()) return;
  status.textContent = "Drawing";
  framesLeft = taa.checked ? SETTLING_FRAMES : 1;
  cancelAnimationFrame(frameRequest);
  frameRequest = requestAnimationFrame(drawFrame);
}

addEventListener("input", startDrawing);
new ResizeObserver(() => {
  canvas.width = canvas.clientWidth;
  canvas.height = canvas.clientHeight;
  startDrawing();
}).observe(canvas);

canvas.addEventListener("webglcontextlost", (event) => {
  // Without this call, the browser never restores the context.
  event.preventDefault();
  status.textContent = "The context is lost";
  lose.disabled = true;
  restore.disabled = false;
});
canvas.addEventListener("webglcontextrestored", () => {
  lose.disabled = false;
  restore.disabled = true;
  demo.restore();
  startDrawing();
});

const contextLoss = context.getExtension("WEBGL_lose_context");
lose.addEventListener("click", () => contextLoss.loseContext());
restore.addEventListener("click", () => contextLoss.restoreContext());
