// Serves a folder of skills with the official TypeScript SDK: FOLDER [PORT].
// Without a port the server speaks stdio.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { Readable } from "node:stream";

const require = createRequire(`${process.env.SKILTER_PEERS}/npm/`);
const { McpServer, createMcpHandler } = require("@modelcontextprotocol/server");
const { loadSkills } = require("@modelcontextprotocol/server/ext/skills/node");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");

const [folder, port] = process.argv.slice(2);
const extensions = [await loadSkills(folder)];
const factory = () => new McpServer({ name: "typescript", version: "1" }, { extensions });

if (port) {
  const handler = createMcpHandler(factory);
  createServer(async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? Readable.toWeb(request) : undefined;
    const url = `http://127.0.0.1:${port}${request.url}`;
    const reply = await handler.fetch(new Request(url, { method, headers, body, duplex: "half" }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    if (reply.body) Readable.fromWeb(reply.body).pipe(response);
    else response.end();
  }).listen(Number(port), "127.0.0.1");
} else {
  serveStdio(factory);
}
