import { type FileHandle, open } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf } from "../core/errors.ts";

export interface Patience {
  /** For the reply's headers. Silence here is not retried: it is how a firewall looks. */
  answerMs: number;
  /** Between two pieces of the body. */
  stallMs: number;
  attempts: number;
  /** Doubles after each attempt. */
  retryDelayMs: number;
}

export const defaultPatience: Patience = { answerMs: 8000, stallMs: 15_000, attempts: 4, retryDelayMs: 200 };

export interface FetchFileOptions extends Patience {
  /** The exact size. A longer reply is refused as it arrives. */
  bytes: number;
  signal: AbortSignal | undefined;
  onBytes(writtenBytes: number): void;
}

/** The network's or the server's fault, as opposed to the disk's. The message is a clause. */
export class TransferError extends Error {
  override readonly name = "TransferError";
  readonly worthRetrying: boolean;

  constructor(message: string, options: { worthRetrying?: boolean; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.worthRetrying = options.worthRetrying ?? false;
  }
}

/** Streams a URL into a new file. A cut or stalled transfer resumes where the server allows, or starts again. */
export async function fetchFile(url: string, path: string, options: FetchFileOptions): Promise<void> {
  const file = await open(path, "wx");
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        await transfer(url, file, options);
        return await file.sync();
      } catch (error) {
        if (!(error instanceof TransferError && error.worthRetrying) || attempt >= options.attempts)
          throw error;
        await sleep(options.retryDelayMs * 2 ** (attempt - 1), undefined, { signal: options.signal });
      }
    }
  } finally {
    await file.close();
  }
}

async function transfer(url: string, file: FileHandle, options: FetchFileOptions): Promise<void> {
  const { bytes, signal, onBytes } = options;
  signal?.throwIfAborted();
  let { size: written } = await file.stat();
  if (written === bytes) return;

  const request = new AbortController();
  const abort = () => request.abort();
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  const within = async <T>(ms: number, silence: TransferError, step: Promise<T>): Promise<T> => {
    const timer = setTimeout(() => request.abort(silence), ms);
    try {
      return await step;
    } catch (error) {
      throw request.signal.reason === silence ? silence : networkError(error);
    } finally {
      clearTimeout(timer);
    }
  };

  try {
    const headers: Record<string, string> = written > 0 ? { range: `bytes=${written}-` } : {};
    const response = await within(
      options.answerMs,
      new TransferError("the server did not answer"),
      fetch(url, { headers, signal: request.signal }),
    );
    const { status, body } = response;
    if (!response.ok || !body) {
      const worthRetrying = status >= 500 || status === 408 || status === 429;
      throw new TransferError(`the server answered with status ${status}`, { worthRetrying });
    }
    if (status !== 206) {
      written = 0;
      await file.truncate(0);
    }

    const reader = body.getReader();
    const stalled = new TransferError("the transfer stalled", { worthRetrying: true });
    for (;;) {
      const { done, value } = await within(options.stallMs, stalled, reader.read());
      if (done) break;
      if (written + value.length > bytes) throw new TransferError("the file is larger than expected");
      // A disk that is filling up takes part of a write without an error.
      for (let at = 0; at < value.length; ) {
        at += (await file.write(value, at, value.length - at, written + at)).bytesWritten;
      }
      written += value.length;
      onBytes(written);
    }
    if (written < bytes)
      throw new TransferError("the file is smaller than expected", { worthRetrying: true });
  } finally {
    signal?.removeEventListener("abort", abort);
    abort();
  }
}

/** Fetch says only "fetch failed" or "terminated", and keeps the reason in `cause`. */
function networkError(error: unknown): TransferError {
  const cause = (error instanceof Error && error.cause) || error;
  const reason = codeOf(cause) ?? messageOf(cause);
  return new TransferError(`the connection failed (${reason})`, { worthRetrying: true, cause: error });
}
