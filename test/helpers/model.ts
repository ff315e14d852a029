import { settingDefinitions } from "../../src/core/setting-definitions.ts";
import { defaultEmbeddingModel } from "../../src/models/catalog.ts";
import { downloadModel } from "../../src/models/model-files.ts";
import { testModelsDir } from "./scratch.ts";

/** The folder that holds the real embedding model. Only the first run in a checkout downloads it. */
export async function ensureTestModel(): Promise<string> {
  const hub = settingDefinitions.modelHub.fallback();
  await downloadModel(defaultEmbeddingModel, { modelsDir: testModelsDir, hub });
  return testModelsDir;
}
