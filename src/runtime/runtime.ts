import type { Caller } from "../contract/operations.ts";
import type { Host } from "../core/host.ts";
import type { Log } from "../core/log.ts";

export interface RuntimeOptions {
  host: Host;
  log?: Log;
}

/** The assembled product. `call` validates its input, so a surface may pass on what it was sent. */
export interface Runtime extends Caller {
  /** Whether background work is running or waiting to. */
  busy(): boolean;
  /** Queues a look at the transcripts on disk. Calls made meanwhile share one run. */
  indexSoon(): void;
}

export declare function openRuntime(options: RuntimeOptions): Promise<Runtime>;
