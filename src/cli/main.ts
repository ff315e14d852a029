#!/usr/bin/env node
import { currentHost } from "../core/host.ts";
import { runProgram } from "./program.ts";
import { endQuietlyOnClosedPipe } from "./terminal.ts";

endQuietlyOnClosedPipe();
await runProgram(currentHost(), process.argv.slice(2));
