import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { WaymarkError } from "../core/errors.ts";

const loopbackNames = ["127.0.0.1", "localhost", "[::1]"];

/** Any web page can make a browser call loopback, directly or under a name that it points there. */
export function requireLoopback({ headers, socket }: IncomingMessage): void {
  const own = loopbackNames.map((name) => `${name}:${socket.localPort}`);
  if (!own.includes(headers.host?.toLowerCase() ?? "")) {
    throw new WaymarkError("forbidden", "The Host header does not name this daemon.", {
      hint: "Use the url in daemon.json.",
    });
  }
  const origin = headers.origin?.toLowerCase();
  if (origin !== undefined && !own.some((address) => origin === `http://${address}`)) {
    throw new WaymarkError("forbidden", "Pages from other origins may not call this daemon.", {
      hint: "Call it from a program, without an Origin header.",
    });
  }
}

export function requireToken({ headers }: IncomingMessage, token: string): void {
  const [, given = ""] = /^Bearer +(.+)$/i.exec(headers.authorization ?? "") ?? [];
  // Digests have one length, which the constant-time comparison needs.
  if (timingSafeEqual(digest(given), digest(token))) return;
  throw new WaymarkError("unauthorized", given ? "The token is wrong." : "The request has no bearer token.", {
    hint: "Send `Authorization: Bearer <token>`, with the token in daemon.json. It changes at each start.",
  });
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
