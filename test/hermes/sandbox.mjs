// Runs inside the test's network namespace. It serves the scripted model, and runs there each command
// that the test sends over IPC, replying with its output and the requests that the model received.
import { execFile } from "node:child_process";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

let script = [];
let requests = [];

function nextMessage(request) {
  // Hermes's side requests, such as for a title, offer no tools and take no step of the script.
  if (!request.tools) return { role: "assistant", content: "A title" };
  requests.push(request);
  const step = script.shift() ?? "Noted.";
  if (typeof step === "string") return { role: "assistant", content: step };
  const call = { name: step.tool, arguments: JSON.stringify(step.arguments) };
  const id = `call_${requests.length}`;
  return {
    role: "assistant",
    content: null,
    tool_calls: [{ index: 0, id, type: "function", function: call }],
  };
}

const model = createServer(async (incoming, response) => {
  const body = await text(incoming);
  if (incoming.url !== "/v1/chat/completions") return response.writeHead(404).end();
  const request = JSON.parse(body);
  const message = nextMessage(request);
  const choice = { index: 0, finish_reason: message.tool_calls ? "tool_calls" : "stop" };
  const reply = (object, part) =>
    JSON.stringify({
      id: "reply",
      object,
      created: 1,
      model: request.model,
      choices: [{ ...choice, ...part }],
    });
  response.writeHead(200, { "content-type": request.stream ? "text/event-stream" : "application/json" });
  response.end(
    request.stream
      ? `data: ${reply("chat.completion.chunk", { delta: message })}\n\ndata: [DONE]\n\n`
      : reply("chat.completion", { message }),
  );
});

model.listen(0, "127.0.0.1", () => process.send({ url: `http://127.0.0.1:${model.address().port}/v1` }));

process.on("message", ({ file, args, options, steps }) => {
  script = steps;
  requests = [];
  execFile(file, args, { ...options, timeout: 120_000, maxBuffer: 1 << 26 }, (error, stdout, stderr) =>
    process.send({ code: error ? (error.code ?? 1) : 0, stdout, stderr, requests }),
  ).stdin.end();
});
process.on("disconnect", () => process.exit());
