//! The models that are downloaded, each pinned to a commit and to its files' checksums.

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";

/// One commit of a model on the Hugging Face hub.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    /// Such as `sentence-transformers/all-MiniLM-L6-v2`.
    pub repository: &'static str,
    /// The commit's full hash.
    pub commit: &'static str,
    /// The files that are needed.
    pub files: &'static [ModelFile],
}

/// One file of a model.
#[derive(Clone, Copy, Debug)]
pub struct ModelFile {
    /// Its name in the repository.
    pub name: &'static str,
    /// Its size.
    pub bytes: u64,
    /// Its SHA-256, in lower-case hexadecimal.
    pub sha256: &'static str,
}

/// An embedder and a reranker with the same [`Vocabulary`](crate::Vocabulary).
#[derive(Clone, Copy, Debug)]
pub struct Suite {
    /// For an [`Embedder`](crate::Embedder).
    pub embedder: Model,
    /// For a [`Reranker`](crate::Reranker).
    pub reranker: Model,
}

const fn file(name: &'static str, bytes: u64, sha256: &'static str) -> ModelFile {
    ModelFile { name, bytes, sha256 }
}

impl Suite {
    /// Small and quick, for English. Both are under Apache-2.0.
    pub const ENGLISH: Self = Self {
        embedder: Model {
            repository: "sentence-transformers/all-MiniLM-L6-v2",
            commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            files: &[
                file(
                    CONFIG,
                    612,
                    "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
                ),
                file(
                    TOKENIZER,
                    466_247,
                    "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
                ),
                file(
                    WEIGHTS,
                    90_868_376,
                    "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
                ),
            ],
        },
        reranker: Model {
            repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
            commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
            files: &[
                file(
                    CONFIG,
                    794,
                    "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
                ),
                file(
                    TOKENIZER,
                    711_396,
                    "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
                ),
                file(
                    WEIGHTS,
                    90_870_598,
                    "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
                ),
            ],
        },
    };

    /// For some fifty languages, at half the speed. Both are under Apache-2.0.
    pub const MULTILINGUAL: Self = Self {
        embedder: Model {
            repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            commit: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            files: &[
                file(
                    CONFIG,
                    645,
                    "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
                ),
                file(
                    TOKENIZER,
                    9_081_518,
                    "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
                ),
                file(
                    WEIGHTS,
                    470_641_600,
                    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
                ),
            ],
        },
        reranker: Model {
            repository: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
            commit: "1427fd652930e4ba29e8149678df786c240d8825",
            files: &[
                file(
                    CONFIG,
                    891,
                    "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77",
                ),
                file(
                    TOKENIZER,
                    17_082_660,
                    "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
                ),
                file(
                    WEIGHTS,
                    470_592_698,
                    "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
                ),
            ],
        },
    };
}
