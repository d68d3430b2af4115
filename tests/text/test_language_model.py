"""Needs the extra `lm` and GPT-2. CI runs these in a step of their own."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis import Study, build
from analysis.cli import main
from analysis.core.errors import DataUnavailable, GazeError
from analysis.study.annotation import annotate
from analysis.text.surprisal import load_causal, score, word_surprisal
from analysis.text.syntax import read_conllu
from analysis.text.transformer import model_version, passages, word_embeddings

torch = pytest.importorskip("torch", reason="The extra lm is not installed.")
transformers = pytest.importorskip("transformers", reason="The extra lm is not installed.")

GPT2 = "openai-community/gpt2"
KEYS = ("The", " keys", " to", " the", " cabinet", " are", " rusty.")
KEYS_SURPRISAL = [4.7293, 14.6554, 0.7446, 3.5928, 13.5712, 1.9801, 18.3524]
COFFEE = ("我", "早上", "喝", "了", "咖啡")


@pytest.fixture(scope="module")
def gpt2(lacking):
    """The tokenizer and the network."""
    try:
        model_version(GPT2)
    except DataUnavailable as reason:
        lacking(str(reason))
    return load_causal(GPT2)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Folders of a random GPT-2 and a random BERT, with a window of 16 and one BERT vocabulary."""
    folder = tmp_path_factory.mktemp("models")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"".join(COFFEE)]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    tokenizer = transformers.BertTokenizer(vocab=vocabulary)
    size = {
        "vocab_size": len(vocabulary),
        "hidden_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "max_position_embeddings": 16,
        "initializer_range": 0.5,
    }
    causal = transformers.GPT2Config(**size, bos_token_id=0, eos_token_id=0)
    masked = transformers.BertConfig(**size)
    torch.manual_seed(0)
    transformers.GPT2LMHeadModel(causal).save_pretrained(folder / "causal")
    transformers.BertForMaskedLM(masked).save_pretrained(folder / "masked")
    tokenizer.save_pretrained(folder / "causal")
    tokenizer.save_pretrained(folder / "masked")
    return folder


def log2_probabilities(network, ids):
    with torch.inference_mode():
        return network(torch.tensor([ids])).logits[0].log_softmax(-1).numpy() / np.log(2)


def test_the_command_gives_the_known_values(gpt2, tmp_path):
    tokenizer, network = gpt2
    (tmp_path / "t.txt").write_text("".join(KEYS))
    files = [str(tmp_path / "t.txt"), "-o", str(tmp_path / "out.csv")]
    assert main(["annotate", *files, "--language", "en", "--model", GPT2, "--parser", "none"]) == 0
    words = pd.read_csv(tmp_path / "out.csv")
    assert words["surprisal"].tolist() == pytest.approx(KEYS_SURPRISAL, abs=1e-3)
    after_the = log2_probabilities(network, tokenizer("<|endoftext|>The")["input_ids"])[-1]
    assert words["entropy"][1] == pytest.approx(-(2**after_the * after_the).sum(), abs=1e-3)


def test_each_readers_copy_of_a_text_gets_the_known_values(gpt2):
    shown = np.repeat([word.strip() for word in KEYS], 2)
    table = pd.DataFrame({"reader": [1, 2] * len(KEYS), "shown": shown}).set_index("reader")
    table["subject"] = table.index
    words = annotate(
        table, "en", word="shown", by="subject", parser="none", model=GPT2, context="passage"
    )
    assert words["surprisal"].tolist() == pytest.approx(np.repeat(KEYS_SURPRISAL, 2), abs=1e-3)


def test_ucl_values(gpt2, public_file):
    tokenizer, network = gpt2
    rows = pd.read_csv(public_file("ucl/all_measures.csv"))
    rows = rows.dropna(subset="s_GPT2").sample(150, random_state=0)
    is_one_token = [len(tokenizer.tokenize(f" {word}")) == 1 for word in rows["word"]]
    rows = rows[is_one_token]
    assert len(rows) > 100

    passages = [(row.item, f" {row.word}") for row in rows.itertuples()]
    scores = score(passages, tokenizer, network, use_start_token=False)
    nats = [passage[1, 0] * np.log(2) for passage in scores]
    assert nats == pytest.approx(rows["s_GPT2"].tolist(), abs=1e-3)
    assert all(np.isnan(passage[0, 0]) for passage in scores)


@pytest.mark.parametrize("words", [COFFEE, ("Un", "believ", "abl", "e", "  <|endoftext|>")])
def test_words_sum_to_the_sentence_however_tokens_fall(gpt2, words):
    tokenizer, network = gpt2
    tokens = tokenizer("".join(words), split_special_tokens=True)["input_ids"]
    log_p = log2_probabilities(network, [tokenizer.bos_token_id, *tokens])
    total = -log_p[range(len(tokens)), tokens].sum()
    surprisal = score([words], tokenizer, network)[0][:, 0]
    assert len(surprisal) == 5
    assert surprisal.sum() == pytest.approx(total, abs=1e-3)
    assert (surprisal > 0).all()


def test_the_batch_size_changes_nothing(gpt2):
    texts = [KEYS, KEYS[:2], COFFEE, KEYS[:1]]
    alone = np.vstack(score(texts, *gpt2, tokens_per_batch=1))
    together = np.vstack(score(texts, *gpt2, tokens_per_batch=1000))
    np.testing.assert_allclose(alone, together, atol=1e-3)


def test_the_boundary_correction_by_hand(gpt2):
    tokenizer, network = gpt2
    openers = [number for token, number in tokenizer.get_vocab().items() if token[0] == "Ġ"]
    openers.append(tokenizer.eos_token_id)
    ids = tokenizer("<|endoftext|>The keys to")["input_ids"]
    p = 2 ** log2_probabilities(network, ids)
    expected = -np.log2(p[1, ids[2]] * p[2, openers].sum() / p[1, openers].sum())
    (scores,) = score([KEYS[:3]], tokenizer, network, correct=True)
    assert scores[1, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("correct", [False, True])
def test_marks_in_rows_of_their_own_sum_to_the_running_text(gpt2, correct):
    options = {"parser": "none", "model": GPT2, "boundary_correction": correct}
    rows = pd.DataFrame({"word": ["She", "did", "n't", "(", "go", ")", ",", "sadly", "."]})
    apart = annotate(rows, "en", **options)["surprisal"].groupby([0, 1, 1, 2, 2, 2, 2, 3, 3])
    running = annotate("She didn't (go), sadly.", "en", **options)
    assert apart.sum().tolist() == pytest.approx(running["surprisal"].tolist(), abs=1e-3)


@pytest.mark.parametrize("contraction", ["au", "à"])
def test_the_words_of_a_contraction_share_its_surprisal(gpt2, contraction):
    tokens = [("1", "va"), ("2-3", contraction), ("2", "a"), ("3", "le"), ("4", "parc")]
    words = read_conllu("".join(f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in tokens))
    (passage,), _ = passages(words, ["text"], "fr")
    parts, whole = score([passage, ("va", f" {contraction}", " parc")], *gpt2, correct=True)
    assert (parts[:, 0] >= 0).all()
    assert [parts[1:3, 0].sum(), parts[3, 0]] == pytest.approx(whole[1:, 0], abs=1e-3)


def marking_model(folder, first):
    """A random model whose tokenizer marks every word, as Llama's does, and puts `first` first."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    vocabulary = {token: n for n, token in enumerate(["<s>", "</s>", "<unk>", "▁a", "▁b", "c"])}
    core = Tokenizer(models.Unigram([(token, -1.0) for token in vocabulary], unk_id=2))
    core.pre_tokenizer = pre_tokenizers.Metaspace()
    core.post_processor = processors.TemplateProcessing(
        single=f"{first} $A", special_tokens=[(first, vocabulary[first])]
    )
    specials = {"bos_token": "<s>", "eos_token": "</s>", "sep_token": "</s>", "unk_token": "<unk>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=core, **specials).save_pretrained(folder)
    config = transformers.GPT2Config(
        vocab_size=6, n_embd=8, n_layer=1, n_head=1, initializer_range=0.5
    )
    torch.manual_seed(0)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return load_causal(str(folder))


@pytest.mark.parametrize(("first", "start"), [("<s>", 0), ("</s>", 1)])
def test_a_marked_first_word_after_the_tokenizers_own_start(tmp_path, first, start):
    tokenizer, network = marking_model(tmp_path, first)
    p = 2 ** log2_probabilities(network, [start, 3, 5, 4])
    boundary = p[:, [1, 3, 4]].sum(axis=1)
    expected = [p[0, 3] * p[1, 5] * boundary[2] / boundary[0], p[2, 4] * boundary[3] / boundary[2]]
    (scores,) = score([("ac", " b")], tokenizer, network, correct=True)
    assert scores[:, 0] == pytest.approx(-np.log2(expected), abs=1e-4)


@pytest.mark.parametrize("kind", ["GPT2", "Llama", "XGLM", "Qwen2", "Bert"])
def test_a_folder_without_a_tokenizer_is_refused(tmp_path, kind):
    size = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "vocab_size": 9}
    config = getattr(transformers, f"{kind}Config")(**size, num_key_value_heads=1)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    with pytest.raises(GazeError, match="tokenizer"):
        word_surprisal([("a", " b")], str(tmp_path))


def test_a_text_of_five_windows_scores_each_token_once(tiny):
    tokenizer, network = load_causal(str(tiny / "causal"))
    text = tuple(np.random.default_rng(0).choice(list("".join(COFFEE)), 80))
    ids = [tokenizer.cls_token_id, *tokenizer.convert_tokens_to_ids(list(text))]
    expected = []
    for place in range(80):
        start = 0 if place < 16 else place // 8 * 8 - 8
        log_p = log2_probabilities(network, ids[start : place + 1])
        expected.append(-log_p[-1, ids[place + 1]])
    assert score([text], tokenizer, network)[0][:, 0] == pytest.approx(expected, abs=1e-3)


def test_unknown_characters_are_flagged(tiny):
    words = word_surprisal([("我", "攰了", "喝")], str(tiny / "causal"))
    assert words["unknown_token"].tolist() == [False, True, False]


def test_a_masked_model_gives_embeddings_but_no_surprisal(tiny):
    model = str(tiny / "masked")
    with pytest.raises(GazeError, match="not a causal"):
        word_surprisal([COFFEE], model)

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModel.from_pretrained(model)
    output = network(**tokenizer("".join(COFFEE), return_tensors="pt"))
    states = output.last_hidden_state[0].detach().numpy()
    vectors = word_embeddings([COFFEE, COFFEE * 8], model)
    assert vectors.shape == (45, 16)
    np.testing.assert_allclose(vectors[1], states[2:4].mean(axis=0), atol=1e-4)


def test_a_models_code_is_never_run(tmp_path):
    config = {
        "model_type": "custom",
        "auto_map": {"AutoConfig": "custom.Config", "AutoModelForCausalLM": "custom.Model"},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(GazeError, match="cannot be loaded"):
        word_surprisal([COFFEE], str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_the_embeddings_page_compares_both_kinds_of_fold(tiny, tmp_path):
    """Durations depend on the word alone, which the other features do not tell."""
    rng = np.random.default_rng(0)
    durations = dict(zip("我早上喝了咖啡", range(150, 500, 50), strict=True))
    group, text, position = np.indices((2, 30, 8)).reshape(3, -1) + 1
    words = pd.DataFrame({"group": group, "text": text, "position": position})
    words["word"] = rng.choice(list(durations), len(words))
    words["tfd"] = words["word"].map(durations) + rng.normal(0, 5, len(words))
    words.to_csv(tmp_path / "words.csv", index=False)

    # With small weights, a random network passes each word's identity on to its last layer.
    config = transformers.BertConfig.from_pretrained(tiny / "masked", initializer_range=0.02)
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(tmp_path / "model")
    transformers.AutoTokenizer.from_pretrained(tiny / "masked").save_pretrained(tmp_path / "model")

    study = Study(
        title="Embeddings",
        data={"files": tmp_path / "words.csv", "languages": {"1": "cmn", "2": "cmn"}},
        factors="group",
        measures="tfd",
        prediction={"folds": 2, "embeddings": {"1": {"tiny": tmp_path / "model"}}},
        notebooks="07_embeddings",
    )
    gains = pd.read_csv(build(study, tmp_path).parent / "tables" / "embedding_gains.csv")
    assert set(gains["split"]) == {"rows", "sentences"}
    assert (gains["gain_low"] > 0).all()
