import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { within } from "../core/async.ts";
import { WaymarkError } from "../core/errors.ts";
import { type AppOptions, createApp, errorResponse } from "./app.ts";

export interface Server {
  url: string;
  /** Lets the replies that are on their way go out, then drops every connection. */
  close(): Promise<void>;
}

const flushMs = 500;

/** Serves on a free loopback port. Node's timeouts cover only receiving a request, so an operation may take any time. */
export async function listen(options: AppOptions): Promise<Server> {
  const handle = getRequestListener(createApp(options).fetch, {
    hostname: "127.0.0.1",
    errorHandler: () =>
      errorResponse(
        new WaymarkError("bad_request", "The request's address or Host header is malformed.", {
          hint: "Use the url in daemon.json.",
        }),
      ),
  });
  const replying = new Set<Promise<void>>();
  // The Host guard refuses a request without one, in the usual form.
  const server = createServer({ requireHostHeader: false }, (incoming, outgoing) => {
    const sent = new Promise<void>((resolve) => outgoing.once("close", resolve));
    replying.add(sent);
    void sent.then(() => replying.delete(sent));
    void handle(incoming, outgoing);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      await within(flushMs, Promise.all(replying));
      server.closeAllConnections();
    },
  };
}
