// Parsers run here, so that a file that exhausts or hangs one costs only that file.
import { serve } from "../../../core/worker.ts";
import { causeOf, unreadable } from "./limits.ts";
import { readDocument } from "./read-file.ts";

const methods = {
  read: (path: string) => readDocument(path).catch((error) => Promise.reject(unreadable(causeOf(error)))),
};

export type ReadApi = typeof methods;

serve(methods);
