// Serves the files of one folder to this machine alone. Usage: node serve.mjs FOLDER PORT
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/**
 * @param {string} folder
 * @param {number} port 0 takes any that is free.
 * @returns {Promise<{server: import("node:http").Server, url: string}>}
 */
export async function serve(folder, port) {
  const server = createServer(async (request, response) => {
    const name = basename(request.url.split("?")[0]) || "index.html";
    const body = await readFile(join(folder, name)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" }).end(body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, port] = process.argv.slice(2);
  await serve(folder, Number(port)).then(
    ({ url }) => console.log(`Open ${url} in a browser. Ctrl-C stops the server.`),
    (error) => {
      console.error(`error: ${error.message}\nChoose another port: examples/web/run PORT`);
      process.exitCode = 1;
    },
  );
}
