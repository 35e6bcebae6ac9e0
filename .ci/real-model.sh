#!/bin/sh
# Puts llama.cpp and a small model into the cache folder given, for checks/real_model.py.
# Needs micromamba and python3. What is there already is kept.
set -eu
cache=${1:?usage: real-model.sh CACHE_FOLDER}
mkdir -p "$cache"

if [ ! -x "$cache/llm/bin/llama-server" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "llama.cpp is installed with micromamba, which is not on the PATH. Install it first:" \
            "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$cache/llm" --override-channels --channel conda-forge \
        'llama.cpp=*=cpu*'
fi

if [ ! -f "$cache/model.gguf" ]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    python3 -m venv "$work/python"
    "$work/python/bin/pip" install --quiet gguf huggingface_hub ml_dtypes safetensors
    "$work/python/bin/python" "$(dirname "$0")/to_gguf.py" \
        HuggingFaceTB/SmolLM2-135M-Instruct "$work/half.gguf"
    "$cache/llm/bin/llama-quantize" "$work/half.gguf" "$work/model.gguf" Q8_0 >/dev/null 2>&1
    mv "$work/model.gguf" "$cache/model.gguf"
fi
