import { settingDefinitions } from "../../src/core/setting-definitions.ts";
import { defaultEmbeddingModel, rerankerModel } from "../../src/models/catalog.ts";
import { downloadModel } from "../../src/models/model-files.ts";
import { testModelsDir } from "./scratch.ts";

/** The folder that holds the default models. Only the first run in a checkout downloads them. */
export async function ensureTestModel(): Promise<string> {
  const hub = settingDefinitions.modelHub.fallback();
  for (const model of [defaultEmbeddingModel, rerankerModel])
    await downloadModel(model, { modelsDir: testModelsDir, hub });
  return testModelsDir;
}
