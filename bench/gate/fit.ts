// Prints the weights for src/recall/context/weights.ts. It never sees the held-out prompts.
// npx tsc && npx tsc -p bench && node .cache/bench-build/gate/fit.js
import { gather, weightsFor } from "./examples.ts";

const [withMeaning, byWords] = [await gather("with the model"), await gather("by keyword")];
console.log({ withMeaning: weightsFor(withMeaning, true), byWords: weightsFor(byWords, false) });
