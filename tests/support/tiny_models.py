"""Transformers with a few thousand random weights, laid out like the real ones."""

import json
import string

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WORDS = ["the", "dog", "cat", "saw", "chased", "tea", "enjoy", "red", "fox", "hen", "hi", "word", "query"]
CHARACTERS = [*string.ascii_lowercase, *string.digits, *".,:'!?", *"我爱恨猫狗喜欢喝茶"]
POSITIONS = 64
_SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}


def write_bert(folder, **config):
    """Word pieces, with [CLS] and [SEP]."""
    markers = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    pieces = [*markers.values(), *WORDS, *CHARACTERS, *(f"##{letter}" for letter in string.ascii_lowercase)]
    tokeniser = Tokenizer(models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokeniser.normalizer = normalizers.BertNormalizer()
    tokeniser.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokeniser.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return _write(folder, transformers.BertModel, tokeniser, markers, config)


def write_roberta(folder):
    """SentencePiece's word marks, and positions that start after the padding id."""
    markers = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    pieces = [*markers.values(), "▁", *(f"▁{word}" for word in WORDS), *CHARACTERS]
    tokeniser = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokeniser.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    tokeniser.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    tokeniser.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    return _write(folder, transformers.RobertaModel, tokeniser, markers, {})


def write_byte_level(folder):
    """Pieces of bytes that take in the space before them, as RoBERTa's own tokeniser has."""
    markers = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    pieces = [*markers.values(), *sorted(pre_tokenizers.ByteLevel.alphabet()), "Ġo", "Ġox"]
    tokeniser = Tokenizer(models.BPE({piece: index for index, piece in enumerate(pieces)}, [("Ġ", "o"), ("Ġo", "x")]))
    tokeniser.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokeniser.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return _write(folder, transformers.RobertaModel, tokeniser, markers, {})


def write_other(folder, architecture, **config):
    """Any other architecture, over BERT's tokeniser."""
    size = transformers.AutoTokenizer.from_pretrained(write_bert(folder)).vocab_size
    with torch.random.fork_rng():
        torch.manual_seed(0)
        architecture(architecture.config_class(vocab_size=size, pad_token_id=0, **config)).save_pretrained(folder)
    edit_json(folder / "tokenizer_config.json", model_max_length=48)
    return folder


def add_settings(folder, pooling="mean_tokens", steps=("Normalize",), length=48, prompt="", pool_prompt=True):
    """The files with which sentence-transformers says how a model is to be used."""
    paths = {"Transformer": "", **{name: f"{index}_{name}" for index, name in enumerate(["Pooling", *steps], 1)}}
    modules = [
        {"idx": index, "name": str(index), "path": path, "type": f"sentence_transformers.models.{name}"}
        for index, (name, path) in enumerate(paths.items())
    ]
    modes = {"pooling_mode_mean_tokens": False, f"pooling_mode_{pooling}": True, "include_prompt": pool_prompt}
    write_json(folder / "modules.json", modules)
    write_json(folder / "1_Pooling/config.json", {"word_embedding_dimension": _SIZES["hidden_size"], **modes})
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": length, "do_lower_case": False})
    if prompt:
        write_json(folder / "config_sentence_transformers.json", {"prompts": {"q": prompt}, "default_prompt_name": "q"})
    return folder


def write_json(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content))


def edit_json(path, **changes):
    write_json(path, json.loads(path.read_bytes()) | changes)


def _write(folder, architecture, tokeniser, markers, config):
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokeniser, **markers).save_pretrained(folder)
    # Weights as small as the default would give every token the same attention.
    settings = {
        "vocab_size": tokeniser.get_vocab_size(),
        "max_position_embeddings": POSITIONS,
        "initializer_range": 0.3,
    }
    with torch.random.fork_rng():
        torch.manual_seed(0)
        architecture(architecture.config_class(**_SIZES | settings | config)).save_pretrained(folder)
    return folder
