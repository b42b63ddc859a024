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
let request = 0;

function frame() {
  if (context.isContextLost()) return;
  if (orbit.checked) angle += 0.004;
  demo.draw(angle, taa.checked, saturation.valueAsNumber);
  if (orbit.checked || --framesLeft > 0) request = requestAnimationFrame(frame);
  else status.textContent = "At rest";
}

function wake() {
  if (context.isContextLost()) return;
  status.textContent = "Drawing";
  framesLeft = taa.checked ? SETTLING_FRAMES : 1;
  cancelAnimationFrame(request);
  request = requestAnimationFrame(frame);
}

addEventListener("input", wake);
new ResizeObserver(() => {
  [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight];
  wake();
}).observe(canvas);

canvas.addEventListener("webglcontextlost", (event) => {
  // Without this the browser never restores it.
  event.preventDefault();
  status.textContent = "The context is lost";
  [lose.disabled, restore.disabled] = [true, false];
});
canvas.addEventListener("webglcontextrestored", () => {
  [lose.disabled, restore.disabled] = [false, true];
  demo.restore();
  wake();
});

const loser = context.getExtension("WEBGL_lose_context");
lose.addEventListener("click", () => loser.loseContext());
restore.addEventListener("click", () => loser.restoreContext());
