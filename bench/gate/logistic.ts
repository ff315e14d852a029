// Fits the gate's weights. A prompt is one example: the gate opens if any of its hits is good enough.

export interface Example {
  /** The features of each hit, all in the same order. For a prompt with an answer, of the hits that hold it. */
  hits: number[][];
  shouldSpeak: boolean;
  weight: number;
}

const steps = 400;
const rate = 0.25;
const decay = 0.0004;
/** How closely the soft maximum over a prompt's hits follows the best of them. */
const sharpness = 2;

const dot = (a: readonly number[], b: readonly number[]): number =>
  a.reduce((total, value, index) => total + value * (b[index] ?? 0), 0);

/** Gradient descent with Adam's step sizes, on log loss with a ridge penalty. The first feature is the bias. */
export function fit(examples: readonly Example[], features: number): number[] {
  const total = examples.reduce((sum, { weight }) => sum + weight, 0);
  const state = Array.from({ length: features }, () => ({ weight: 0, slope: 0, mean: 0, square: 0 }));
  for (let step = 1; step <= steps; step++) {
    const weights = state.map(({ weight }) => weight);
    for (const [index, each] of state.entries()) each.slope = index === 0 ? 0 : decay * each.weight;
    for (const { hits, shouldSpeak, weight } of examples) {
      const logits = hits.map((hit) => dot(hit, weights));
      const best = Math.max(...logits);
      const shares = logits.map((logit) => Math.exp(sharpness * (logit - best)));
      const error = ((1 / (1 + Math.exp(-best)) - Number(shouldSpeak)) * weight) / total;
      const scale = error / shares.reduce((sum, share) => sum + share);
      hits.forEach((hit, at) => {
        state.forEach((each, index) => {
          each.slope += scale * (shares[at] ?? 0) * (hit[index] ?? 0);
        });
      });
    }
    for (const each of state) {
      each.mean = 0.9 * each.mean + 0.1 * each.slope;
      each.square = 0.99 * each.square + 0.01 * each.slope ** 2;
      each.weight -= (rate * (1 - step / steps) * each.mean) / (Math.sqrt(each.square) + 1e-8);
    }
  }
  return state.map(({ weight }) => weight);
}
