"""Needs the extra `lm` and GPT-2. CI runs these in a step of their own."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis.cli import main
from analysis.errors import DataUnavailable, GazeError
from analysis.text.embeddings import word_embeddings
from analysis.text.surprisal import load_causal, score, word_surprisal
from analysis.text.transformer import model_version

torch = pytest.importorskip("torch", reason="The extra lm is not installed.")
transformers = pytest.importorskip("transformers", reason="The extra lm is not installed.")

GPT2 = "openai-community/gpt2"
KEYS = ("The", " keys", " to", " the", " cabinet", " are", " rusty.")
COFFEE = ("我", "早上", "喝", "了", "咖啡")


@pytest.fixture(scope="module")
def gpt2(lacking):
    try:
        model_version(GPT2)
    except DataUnavailable as reason:
        lacking(str(reason))
    return load_causal(GPT2)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Folders of a random GPT-2 with a window of 16 and of a random BERT, with one BERT vocabulary."""
    folder = tmp_path_factory.mktemp("models")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"".join(COFFEE)]
    tokenizer = transformers.BertTokenizer(
        vocab={token: number for number, token in enumerate(vocabulary)}
    )
    torch.manual_seed(0)
    size = {
        "vocab_size": len(vocabulary),
        "hidden_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    size |= {"max_position_embeddings": 16, "initializer_range": 0.5}
    for name, model in {
        "causal": transformers.GPT2LMHeadModel(
            transformers.GPT2Config(**size, bos_token_id=0, eos_token_id=0)
        ),
        "masked": transformers.BertForMaskedLM(transformers.BertConfig(**size)),
    }.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder


def log2_probabilities(network, ids):
    with torch.inference_mode():
        return network(torch.tensor([ids])).logits[0].log_softmax(-1).numpy() / np.log(2)


def test_the_command_gives_the_known_values(gpt2, tmp_path):
    (tmp_path / "t.txt").write_text("".join(KEYS))
    files = [str(tmp_path / "t.txt"), "-o", str(tmp_path / "out.csv")]
    assert main(["annotate", *files, "--language", "en", "--model", GPT2, "--parser", "none"]) == 0
    words = pd.read_csv(tmp_path / "out.csv")
    assert words["surprisal"].tolist() == pytest.approx(
        [4.7293, 14.6554, 0.7446, 3.5928, 13.5712, 1.9801, 18.3524], abs=1e-3
    )
    after_the = log2_probabilities(gpt2[1], gpt2[0]("<|endoftext|>The")["input_ids"])[-1]
    assert words["entropy"][1] == pytest.approx(-(2**after_the * after_the).sum(), abs=1e-3)


def test_ucl_values(gpt2, public_file):
    rows = (
        pd.read_csv(public_file("ucl/all_measures.csv"))
        .dropna(subset="s_GPT2")
        .sample(150, random_state=0)
    )
    rows = rows[[len(gpt2[0].tokenize(f" {word}")) == 1 for word in rows["word"]]]
    ours = score(
        [(row.item, f" {row.word}") for row in rows.itertuples()], *gpt2, use_start_token=False
    )
    assert len(rows) > 100
    assert [own[1, 0] * np.log(2) for own in ours] == pytest.approx(
        rows["s_GPT2"].tolist(), abs=1e-3
    )
    assert all(np.isnan(own[0, 0]) for own in ours)


@pytest.mark.parametrize("words", [COFFEE, ("Un", "believ", "abl", "e", "  <|endoftext|>")])
def test_words_sum_to_the_sentence_however_tokens_fall(gpt2, words):
    ids = [gpt2[0].bos_token_id, *gpt2[0]("".join(words), split_special_tokens=True)["input_ids"]]
    total = -log2_probabilities(gpt2[1], ids)[range(len(ids) - 1), ids[1:]].sum()
    values = score([words], *gpt2)[0][:, 0]
    assert (len(values), values.sum()) == (5, pytest.approx(total, abs=1e-3))
    assert (values > 0).all()


def test_the_batch_size_changes_nothing(gpt2):
    texts = [KEYS, KEYS[:2], COFFEE, KEYS[:1]]
    alone, together = (np.vstack(score(texts, *gpt2, tokens_per_batch=size)) for size in (1, 1000))
    np.testing.assert_allclose(alone, together, atol=1e-3)


def test_the_boundary_correction_by_hand(gpt2):
    tokenizer, network = gpt2
    opens = [id for token, id in tokenizer.get_vocab().items() if token[0] == "Ġ"] + [
        tokenizer.eos_token_id
    ]
    ids = tokenizer("<|endoftext|>The keys to")["input_ids"]
    p = 2 ** log2_probabilities(network, ids)
    expected = -np.log2(p[1, ids[2]] * p[2, opens].sum() / p[1, opens].sum())
    assert score([KEYS[:3]], *gpt2, correct=True)[0][1, 0] == pytest.approx(expected, abs=1e-3)


def test_a_text_of_five_windows_scores_each_token_once(tiny):
    tokenizer, network = load_causal(str(tiny / "causal"))
    text = tuple(np.random.default_rng(0).choice(list("".join(COFFEE)), 80))
    ids = [tokenizer.cls_token_id, *tokenizer.convert_tokens_to_ids(list(text))]
    starts = [0 if place < 16 else place // 8 * 8 - 8 for place in range(80)]
    expected = [
        -log2_probabilities(network, ids[start : n + 1])[-1, ids[n + 1]]
        for n, start in enumerate(starts)
    ]
    assert score([text], tokenizer, network)[0][:, 0] == pytest.approx(expected, abs=1e-3)


def test_unknown_characters_are_flagged(tiny):
    assert word_surprisal([("我", "攰了", "喝")], str(tiny / "causal"))[
        "unknown_token"
    ].tolist() == [
        False,
        True,
        False,
    ]


def test_a_masked_model_gives_embeddings_but_no_surprisal(tiny):
    model = str(tiny / "masked")
    with pytest.raises(GazeError, match="not a causal"):
        word_surprisal([COFFEE], model)
    inputs = transformers.AutoTokenizer.from_pretrained(model)("".join(COFFEE), return_tensors="pt")
    states = (
        transformers.AutoModel.from_pretrained(model)(**inputs)
        .last_hidden_state[0]
        .detach()
        .numpy()
    )
    vectors = word_embeddings([COFFEE, COFFEE * 8], model)
    assert vectors.shape == (45, 16)
    np.testing.assert_allclose(vectors[1], states[2:4].mean(axis=0), atol=1e-4)


def test_a_models_own_code_is_never_run(tmp_path):
    config = {
        "model_type": "own",
        "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(GazeError, match="cannot be loaded"):
        word_surprisal([COFFEE], str(tmp_path))
    assert not (tmp_path / "ran").exists()
