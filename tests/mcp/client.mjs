// Makes the calls given on standard input with the TypeScript SDK, and prints the results.
// Usage: node client.mjs SDK_FOLDER SERVER
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const [sdkFolder, command] = process.argv.slice(2);
const require = createRequire(join(sdkFolder, "package.json"));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "test", version: "0" });
await client.connect(new StdioClientTransport({ command, env: process.env }));
const tools = (await client.listTools()).tools.map((tool) => tool.name);
const prompts = (await client.listPrompts()).prompts.map((prompt) => prompt.name);
const results = [];
for (const call of JSON.parse(readFileSync(0, "utf8"))) {
  results.push(await client.callTool(call));
}
await client.close();
console.log(JSON.stringify({ tools, prompts, results }));
