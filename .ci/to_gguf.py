"""Converts a SmolLM2 model to GGUF: to_gguf.py REPOSITORY OUTPUT.

conda-forge's llama.cpp has no converter that knows this model.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import huggingface_hub
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy
import safetensors.numpy


def describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def add_tokeniser(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokeniser = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, merges = tokeniser["model"]["vocab"], tokeniser["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    controls = {token["content"] for token in tokeniser["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if it in controls else kinds.NORMAL for it in tokens])
    writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in merges])
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    writer.add_chat_template(settings["chat_template"])


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in safetensors.numpy.load_file(folder / "model.safetensors").items():
        if heads := rotary.get(name.split(".")[-2]):
            # GGUF interleaves the two halves of each head's rows.
            rows = numpy.arange(len(tensor)).reshape(heads, 2, -1).transpose(0, 2, 1)
            tensor = tensor[rows.ravel()]
        precision = numpy.float16 if tensor.ndim > 1 else numpy.float32
        writer.add_tensor(names.get_name(name, (".weight",)), tensor.astype(precision))


def main() -> None:
    repository, output = sys.argv[1:]
    wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
    folder = Path(huggingface_hub.snapshot_download(repository, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(output, "llama")
    describe(writer, config)
    add_tokeniser(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
