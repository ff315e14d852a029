import fc from "fast-check";

// A tab stands for one step of indentation, and " #" for a comment that may be there.
const memorySections = [
  "",
  "memory: #",
  "memory: ~ #",
  "memory: null #",
  "memory: {} #",
  "memory: { size: 1 } #",
  "memory: {provider: mem0, size: 1} #",
  "memory: {\n\tsize: 1, #\n\tprovider: 'mem0'\n\t}",
  "memory: #\n\tsize: 1 #",
  "memory:\n\t# note above\n\tprovider: honcho #\n\tsize: 1",
  "memory:\n\tsize: 1\n\n\tprovider: '' #",
  'memory: &own #\n\t"provider": "mem0"',
  "memory:\n\tprovider: #\n\tsize: 1",
  "memory:\n\tprovider: !!str mem0 #",
  "memory:\n\thoncho:\n\t\tprovider: inner",
  "memory:\n\tnotes: |+\n\t\ttext\n",
  "memory:\n\tprovider: first\n\tprovider: last #",
  "memory:\n\tprovider: first\nmemory:\n\tsize: 1",
  "base: &base\n\tprovider: mem0\nmemory: *base #",
  "base: &base\n\tprovider: mem0\nmemory:\n\t<<: *base",
  "name: &name mem0\nmemory:\n\tprovider: *name #",
];

const otherSections = [
  "model: #\n\tprovider: custom\n\tdefault: 'some model' #",
  "toolsets: [web, memory] #",
  "skills:\n- one\n- two #",
  "prompt: |\n\tmemory:\n\t\tprovider: waymark",
  "# note memory: {provider: waymark}",
  "greeting: こんにちは 🌱",
  "\n",
  "flag: yes #",
];

/** Hermes configs as people and programs write them. */
export const configTexts = fc
  .record({
    start: fc.constantFrom("", "", "---\n", "# note first\n\n"),
    memory: fc.constantFrom(...memorySections),
    others: fc.shuffledSubarray(otherSections),
    position: fc.nat(otherSections.length),
    step: fc.constantFrom("  ", "    ", " "),
    comment: fc.constantFrom("", "  # note beside", " "),
    eol: fc.constantFrom("\n", "\r\n", "\r"),
    end: fc.constantFrom("\n", "", "\n\n", "\n...\n"),
  })
  .map(({ start, memory, others, position, step, comment, eol, end }) =>
    (start + others.toSpliced(position, 0, memory).join("\n") + end)
      .replace(/ #$/gm, comment)
      .replaceAll("\t", step)
      .replaceAll("\n", eol),
  );
