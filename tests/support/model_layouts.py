"""A tiny model of each layout that popular embedding models have. Each function writes one into a folder."""

import numpy as np
import torch
import transformers
from safetensors.torch import load_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from sentence_transformers.sentence_transformer.modules.tokenizer import WhitespaceTokenizer
from tokenizers import pre_tokenizers

from tests.support.tiny_models import WORDS, add_settings, edit_json, write_bert, write_other, write_roberta

PROMPTS = {"query": "query: ", "document": "the word: "}
_CAUSAL = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "num_key_value_heads": 2}
_CAUSAL |= {"intermediate_size": 32, "head_dim": 8, "initializer_range": 0.3}
_T5 = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 2, "num_heads": 2}
_TEMPLATE = "{% for message in messages %}hi {{ message['role'] }}: {{ message['content'] }} {% endfor %}[SEP] red"


def as_bin(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    return folder


def _saved(folder, steps, **settings):
    """`steps` is called under a fixed seed, so that the steps' random weights are always the same."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = SentenceTransformer(modules=steps(), device="cpu", **{"prompts": PROMPTS} | settings)
    model.save(str(folder), create_model_card=False)
    return folder


def _over(write, pooling="mean", later=lambda: [], first=None, **settings):
    """The layout of a transformer, a pooling and any later steps."""

    def layout(folder):
        base = str(write(folder.with_name(f"{folder.name}-base")))
        transformer = modules.Transformer(base, max_seq_length=48, **first or {})
        return _saved(folder, lambda: [transformer, modules.Pooling(16, pooling), *later()], **settings)

    return layout


def _causal(folder):
    return write_other(folder, transformers.Qwen3ForCausalLM, **_CAUSAL)


def _t5(folder):
    return write_other(folder, transformers.T5EncoderModel, **_T5)


def _linear(size):
    return modules.Dense(16, size, bias=False, activation_function=torch.nn.Identity())


def _with_template(folder):
    (_causal(folder) / "chat_template.jinja").write_text(_TEMPLATE)
    return folder


def _with_an_extra_token(folder):
    tokeniser = transformers.AutoTokenizer.from_pretrained(write_other(folder, transformers.Gemma3TextModel, **_CAUSAL))
    tokeniser.add_special_tokens({"additional_special_tokens": ["<image_soft_token>"]})
    tokeniser.save_pretrained(folder)
    return folder


def _static_step(folder):
    tokeniser = transformers.AutoTokenizer.from_pretrained(write_bert(folder.with_name(f"{folder.name}-base")))
    return modules.StaticEmbedding(tokeniser, embedding_dim=16)


def _router(folder):
    def steps():
        documents = [modules.Transformer(str(write_bert(folder.with_name("documents")))), modules.Pooling(16)]
        return [modules.Router.for_query_document([_static_step(folder)], documents), modules.Normalize()]

    return _saved(folder, steps)


def _model2vec(folder):
    """As model2vec itself saves a model, which is how the potion models are published."""
    import model2vec  # here, so that the GPU tests run without it

    tokeniser = _static_step(folder).tokenizer
    vectors = np.random.default_rng(0).normal(size=(tokeniser.get_vocab_size(), 16)).astype(np.float32)
    model2vec.StaticModel(vectors, tokeniser, normalize=True).save_pretrained(folder)
    return folder


def _word_vectors(folder):
    words = WhitespaceTokenizer(["padding", *WORDS], stop_words=[], do_lower_case=True)

    def steps():
        table = modules.WordEmbeddings(words, torch.randn(1 + len(WORDS), 16))
        return [table, modules.CNN(16, 4), modules.Pooling(12)]

    return _saved(folder, steps)


def _clip(folder):
    """It takes pictures as well as text."""
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    pieces = [*letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    tokeniser = transformers.CLIPTokenizer({piece: n for n, piece in enumerate(pieces)}, [], model_max_length=77)
    text = sizes | {"vocab_size": len(pieces), "bos_token_id": len(pieces) - 2, "eos_token_id": len(pieces) - 1}
    config = transformers.CLIPConfig(text_config=text, vision_config=sizes | {"image_size": 32}, projection_dim=8)
    transformers.CLIPModel(config).save_pretrained(base := folder.with_name("clip"))
    transformers.CLIPProcessor(transformers.CLIPImageProcessor(), tokeniser).save_pretrained(base)
    return _saved(folder, lambda: [modules.Transformer(str(base))])


def _routed_dense():
    return [modules.Router.for_query_document([modules.Dense(16, 8)], [modules.Dense(16, 8)])]


def _rotary(folder):
    """It has fewer positions than the library reads tokens."""
    return write_other(folder, transformers.Qwen3ForCausalLM, max_position_embeddings=16, **_CAUSAL)


def _longer_than_its_positions(folder):
    edit_json(_over(_rotary)(folder) / "sentence_bert_config.json", max_seq_length=40)
    return folder


def _bart(folder):
    sizes = {
        f"{side}_{name}": 2 for side in ("encoder", "decoder") for name in ("layers", "attention_heads", "ffn_dim")
    }
    return write_other(folder, transformers.BartModel, d_model=16, **sizes)


def _bytes(folder):
    transformers.T5EncoderModel(transformers.T5Config(vocab_size=384, **_T5)).save_pretrained(folder)
    transformers.ByT5Tokenizer().save_pretrained(folder)
    return folder


def _default_prompt_alone(folder):
    return add_settings(write_bert(folder), prompt="query: ")


LAYOUTS = {
    "dense": _over(write_bert, "cls", lambda: [modules.Dense(16, 12), modules.Normalize()]),
    "mean, then dense": _over(write_bert, later=lambda: [modules.Dropout(), modules.Dense(16, 8)]),
    "linear": _over(write_roberta, later=lambda: [_linear(24), modules.Normalize()]),
    "layer norm": _over(write_bert, "mean_sqrt_len_tokens", lambda: [modules.LayerNorm(16)]),
    "static": lambda folder: _saved(folder, lambda: [_static_step(folder), modules.Normalize()]),
    "t5 encoder": _over(_t5, later=lambda: [_linear(16), modules.Normalize()]),
    "whole t5": lambda folder: write_other(folder, transformers.T5ForConditionalGeneration, **_T5),
    "bin weights": lambda folder: as_bin(add_settings(write_bert(folder))),
    "last token": _over(_causal, "lasttoken", lambda: [modules.Normalize()]),
    "causal without a list of steps": _causal,
    "truncated": _over(write_bert, later=lambda: [modules.Normalize()], truncate_dim=6),
    "processing settings": _over(write_bert, first={"processing_kwargs": {"text": {"max_length": 9}}}),
    "no markers": _over(write_bert, first={"processing_kwargs": {"text": {"add_special_tokens": False}}}),
    "chat template": _over(_with_template, "lasttoken"),
    "chat template without a list of steps": _with_template,
    "one token more than the table": _over(_with_an_extra_token),
    "default prompt alone": _default_prompt_alone,
    "weighted mean": _over(_causal, "weightedmean"),
    "two poolings": _over(write_bert, ("mean", "max")),
    "shorter queries": _over(write_bert, first={"query_length": 7}),
    "router": _router,
    "model2vec": _model2vec,
    "word vectors": _word_vectors,
    "clip": _clip,
    "router after the pooling": _over(write_bert, later=_routed_dense),
    "longer than its positions": _longer_than_its_positions,
    "encoder and decoder": _bart,
    "bytes": _bytes,
}
# Only the library can run these, so they have no attention or pooling to draw.
RUN_WHOLE = {"weighted mean", "two poolings", "shorter queries", "router", "word vectors", "clip"}
RUN_WHOLE |= {"router after the pooling", "encoder and decoder", "bytes"}
