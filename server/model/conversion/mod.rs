//! How does a BERT model that is published only as safetensors become a GGUF file?
//!
//! The output is the same on every machine, so the catalog pins its hash like that of any download.

mod gguf;

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use self::gguf::{Gguf, Value};

const MEAN_POOLING: u32 = 1;

/// The end of each weight's name in the source, and its name in llama.cpp.
const NAMES: [(&str, &str); 12] = [
    ("embeddings.word_embeddings", "token_embd"),
    ("embeddings.position_embeddings", "position_embd"),
    ("embeddings.token_type_embeddings", "token_types"),
    ("embeddings.LayerNorm", "token_embd_norm"),
    ("attention.self.query", "attn_q"),
    ("attention.self.key", "attn_k"),
    ("attention.self.value", "attn_v"),
    ("attention.output.dense", "attn_output"),
    ("attention.output.LayerNorm", "attn_output_norm"),
    ("intermediate.dense", "ffn_up"),
    ("output.dense", "ffn_down"),
    ("output.LayerNorm", "layer_output_norm"),
];

#[derive(Deserialize)]
struct Config {
    hidden_size: u32,
    intermediate_size: u32,
    layer_norm_eps: f32,
    max_position_embeddings: u32,
    num_attention_heads: u32,
    num_hidden_layers: u32,
    type_vocab_size: u32,
}

#[derive(Deserialize)]
struct Tokenizer {
    normalizer: Normalizer,
    model: Unigram,
}

#[derive(Deserialize)]
struct Normalizer {
    precompiled_charsmap: String,
}

#[derive(Deserialize)]
struct Unigram {
    vocab: Vec<(String, f32)>,
}

/// `source` holds `config.json`, `tokenizer.json` and `model.safetensors`.
pub(super) fn convert(source: &Path, output: &Path) -> Result<()> {
    let config: Config = serde_json::from_slice(&fs::read(source.join("config.json"))?)?;
    let tokenizer: Tokenizer = serde_json::from_slice(&fs::read(source.join("tokenizer.json"))?)?;
    let (mut gguf, words) = (Gguf::default(), tokenizer.model.vocab.len());
    describe_shape(&mut gguf, &config);
    describe_tokenizer(&mut gguf, tokenizer, &config)?;

    let checkpoint = fs::read(source.join("model.safetensors"))?;
    let mut tensors = SafeTensors::deserialize(&checkpoint)?.tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    for (name, tensor) in tensors.iter().filter_map(|(name, tensor)| Some((renamed(name)?, tensor))) {
        ensure!(tensor.dtype() == Dtype::F32, "{name} is not made of 32-bit floats");
        let mut shape = tensor.shape().to_vec();
        if name.starts_with("token_embd.") {
            // The source pads this table past its vocabulary.
            shape[0] = words;
        }
        let floats = &tensor.data()[..shape.iter().product::<usize>() * size_of::<f32>()];
        // llama.cpp adds these two as they are, which it can only do with floats.
        let is_added = name.starts_with("position_embd") || name.starts_with("token_types");
        gguf.add_tensor(&name, &shape, floats, shape.len() == 2 && !is_added);
    }
    Ok(gguf.write(output)?)
}

/// Nothing for the weights that embedding does not use.
fn renamed(source: &str) -> Option<String> {
    let (path, part) = source.rsplit_once('.')?;
    let (_, name) = NAMES.iter().find(|(ending, _)| path.ends_with(ending))?;
    Some(match path.strip_prefix("encoder.layer.").and_then(|rest| rest.split_once('.')) {
        Some((layer, _)) => format!("blk.{layer}.{name}.{part}"),
        None => format!("{name}.{part}"),
    })
}

fn describe_shape(gguf: &mut Gguf, config: &Config) {
    gguf.set("general.architecture", Value::Text("bert".into()));
    for (key, number) in [
        ("block_count", config.num_hidden_layers),
        ("context_length", config.max_position_embeddings),
        ("embedding_length", config.hidden_size),
        ("feed_forward_length", config.intermediate_size),
        ("attention.head_count", config.num_attention_heads),
        ("pooling_type", MEAN_POOLING),
    ] {
        gguf.set(&format!("bert.{key}"), Value::Unsigned(number));
    }
    gguf.set("bert.attention.layer_norm_epsilon", Value::Float(config.layer_norm_eps));
    gguf.set("bert.attention.causal", Value::Flag(false));
}

fn describe_tokenizer(gguf: &mut Gguf, tokenizer: Tokenizer, config: &Config) -> Result<()> {
    const SPECIAL: [(&str, &str); 5] =
        [("bos", "<s>"), ("eos", "</s>"), ("seperator", "</s>"), ("padding", "<pad>"), ("unknown", "<unk>")];
    let mut set = |key: &str, value| gguf.set(&format!("tokenizer.ggml.{key}"), value);
    let (tokens, scores): (Vec<_>, Vec<_>) = tokenizer.model.vocab.into_iter().unzip();
    for (role, spelling) in SPECIAL {
        let id = tokens.iter().position(|token| token == spelling).context("a special token is missing")?;
        set(&format!("{role}_token_id"), Value::Unsigned(id as u32));
    }
    // llama.cpp's numbers for unknown, control and normal tokens.
    let kinds = tokens.iter().map(|token| match token.as_str() {
        "<unk>" => 2,
        "<s>" | "</s>" | "<pad>" | "<mask>" => 3,
        _ => 1,
    });
    let character_map = BASE64_STANDARD.decode(tokenizer.normalizer.precompiled_charsmap)?;
    set("token_type", Value::List(kinds.map(Value::Signed).collect()));
    set("tokens", Value::List(tokens.into_iter().map(Value::Text).collect()));
    set("scores", Value::List(scores.into_iter().map(Value::Float).collect()));
    set("precompiled_charsmap", Value::List(character_map.into_iter().map(Value::Byte).collect()));
    set("model", Value::Text("t5".into()));
    set("token_type_count", Value::Unsigned(config.type_vocab_size));
    for flag in ["add_space_prefix", "remove_extra_whitespaces", "add_bos_token", "add_eos_token"] {
        set(flag, Value::Flag(true));
    }
    Ok(())
}
