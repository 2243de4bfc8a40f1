"""Build the test model, which its publisher ships only as safetensors, as a Q8_0 GGUF in the models folder.

The output is the same on every machine, so catalog.toml pins its SHA-256 like any download's.
"""

import hashlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import requests
import safetensors
from numpy.typing import NDArray
from tqdm import tqdm

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
SOURCES = {
    "config.json": "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a",
    "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
    "tokenizer_config.json": "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df",
    "model.safetensors": "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
}
NAME = "SmolLM2-135M-Instruct"
OUTPUT = f"{NAME}-Q8_0.gguf"

Json = dict[str, Any]
Weights = NDArray[np.float32]


def models_folder() -> Path:
    if chosen := os.environ.get("VIGIE_MODELS_DIR"):
        return Path(chosen)
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (cache if cache.is_absolute() else Path.home() / ".cache") / "vigie" / "models"


def download(name: str) -> bytes:
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    with requests.get(f"{endpoint}/{REPOSITORY}/resolve/{REVISION}/{name}", stream=True, timeout=300) as response:
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0))
        chunks = []
        with tqdm(desc=name, total=size or None, unit="B", unit_scale=True) as bar:
            for chunk in response.iter_content(1 << 20):
                chunks.append(chunk)
                bar.update(len(chunk))
    content = b"".join(chunks)
    if (found := hashlib.sha256(content).hexdigest()) != SOURCES[name]:
        sys.exit(f"{name} has SHA-256 {found}, not the pinned {SOURCES[name]}. Check HF_ENDPOINT and any proxy.")
    return content


def add_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_name(NAME)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: Json, settings: Json) -> None:
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_unk_token_id(ids[settings["unk_token"]])
    writer.add_pad_token_id(ids[settings["pad_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])


def from_bfloat16(data: bytes, shape: list[int]) -> Weights:
    """A bfloat16 is the upper half of a float32."""
    return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32).reshape(shape)


def interleave(weights: Weights, heads: int) -> Weights:
    """The source keeps each head's rotary pairs in two halves; llama.cpp wants them side by side."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_tensors(writer: gguf.GGUFWriter, config: Json, checkpoint: bytes) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    q8_0 = gguf.GGMLQuantizationType.Q8_0
    tensors = sorted(safetensors.deserialize(checkpoint))  # type: ignore[no-untyped-call]
    for source, tensor in tqdm(tensors, desc="converting", unit=" tensors"):
        name = names.get_name(source, try_suffixes=(".weight",))
        if name is None:
            sys.exit(f"llama.cpp has no name for the tensor {source}.")
        weights = from_bfloat16(tensor["data"], tensor["shape"])
        if name.endswith("attn_q.weight"):
            weights = interleave(weights, config["num_attention_heads"])
        elif name.endswith("attn_k.weight"):
            weights = interleave(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, q8_0), raw_dtype=q8_0)


def convert(files: dict[str, bytes], output: Path) -> None:
    config = json.loads(files["config.json"])
    writer = gguf.GGUFWriter(output, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, json.loads(files["tokenizer.json"]), json.loads(files["tokenizer_config.json"]))
    add_tensors(writer, config, files["model.safetensors"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    target = models_folder() / OUTPUT
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, so that the rename is atomic and nobody loads half a model.
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            draft = Path(scratch) / OUTPUT
            convert({name: download(name) for name in SOURCES}, draft)
            draft.replace(target)
    print(target)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"Could not build the test model: {error}")
