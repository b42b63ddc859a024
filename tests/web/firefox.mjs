// Runs the backend's checks in Firefox, which playwright cannot drive. `examples/web/test firefox` runs this.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { serve } from "../../examples/web/serve.mjs";

const { FIREFOX, SITE } = process.env;

/** The page that runs the checks. It reports through `dump`, which writes to Firefox's standard output. */
const PAGE = `<!doctype html><script type="module">
  import init, { LateChecks, run_checks } from "./uniformly_web.js";
  const complaints = [];
  console.error = (message) => complaints.push(message);
  try {
    await init();
    run_checks(document.createElement("canvas").getContext("webgl2"));
    const late = new LateChecks(document.createElement("canvas").getContext("webgl2"));
    while (!late.advance()) await new Promise((resume) => setTimeout(resume, 5));
  } catch (error) {
    complaints.push(String(error));
  }
  dump("complaints: " + JSON.stringify(complaints) + "\\n");
</script>`;

/** The profile's settings. DNS is off, so that Firefox cannot call its own services. */
const PREFERENCES = `
  user_pref("browser.dom.window.dump.enabled", true);
  user_pref("dom.max_script_run_time", 0);
  user_pref("webgl.force-enabled", true);
  user_pref("network.dns.disabled", true);
  user_pref("network.captive-portal-service.enabled", false);
  user_pref("network.connectivity-service.enabled", false);
  user_pref("network.proxy.type", 0);`;

test("the backend's calls work on Firefox's WebGL2", { timeout: 300_000 }, async (context) => {
  const profile = await mkdtemp(join(tmpdir(), "uniformly-firefox-"));
  await writeFile(join(profile, "user.js"), PREFERENCES);
  await writeFile(join(SITE, "checks.html"), PAGE);
  const { server, url } = await serve(SITE, 0);
  const firefox = spawn(FIREFOX, ["--no-remote", "--profile", profile, `${url}checks.html`], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const closed = once(firefox, "exit");
  context.after(async () => {
    firefox.kill();
    server.close();
    await closed;
    await rm(profile, { recursive: true, maxRetries: 5 });
  });
  for await (const line of createInterface(firefox.stdout)) {
    if (line.startsWith("complaints: ")) return assert.equal(line, "complaints: []");
  }
  assert.fail("Firefox ended before the checks did");
});
