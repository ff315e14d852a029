import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { defaultEmbeddingModel } from "../../src/models/catalog.ts";

export const weightsPath = "onnx/model.onnx";

export const contents = {
  "tokenizer.json": Buffer.from('{"made": "up"}'),
  [weightsPath]: Buffer.from(Array.from({ length: 300_000 }, (_, i) => i % 251)),
};

export const pinned = (path, content) => ({
  path,
  bytes: content.length,
  sha256: createHash("sha256").update(content).digest("hex"),
});

export const tinyModel = {
  ...defaultEmbeddingModel,
  id: "tiny",
  repository: "example/tiny",
  files: Object.entries(contents).map(([path, content]) => pinned(path, content)),
};

/** Answers as a hub does, with the rest of the file when a range is asked for. */
export function serve({ response, content, from }) {
  if (from)
    response.writeHead(206, { "content-range": `bytes ${from}-${content.length - 1}/${content.length}` });
  response.end(content.subarray(from));
}

/** Promises the whole file and sends a third of it. */
export function sendStart({ response, content }) {
  response.writeHead(200, { "content-length": content.length });
  response.write(content.subarray(0, content.length / 3));
}

/** A hub on loopback. The nth request for the weights goes to the nth of `replies`; the last one repeats. */
export function mockHub(...replies) {
  return hubOf(contents, replies);
}

export async function hubOf(contents, replies = []) {
  const requests = [];
  let weightRequests = 0;
  const server = createServer((request, response) => {
    const path = request.url.replace(/^\/example\/[^/]+\/resolve\/main\//, "");
    const from = Number(request.headers.range?.match(/\d+/)[0] ?? 0);
    requests.push({ path, from });
    const reply = path === weightsPath && replies[Math.min(weightRequests++, replies.length - 1)];
    (reply || serve)({ response, from, content: contents[path] ?? contents[weightsPath] });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
