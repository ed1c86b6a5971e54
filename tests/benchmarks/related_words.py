"""Rebuild locator/index/related_words.txt: `python -m tests.benchmarks.related_words`.

Needs `pip install onnxruntime huggingface_hub "tokenizers<1"`, and downloads all-MiniLM-L6-v2 and WordNet 3.0.
No labelled decision, and no package that search is measured on, goes into the table.
"""

import re
import sysconfig
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from bicameral.locator.index.related_words import TABLE
from bicameral.locator.index.terms import STOP_WORDS, identifiers, stem, words
from tests.benchmarks.corpora import fetch

MODEL = "Xenova/all-MiniLM-L6-v2"
# Added to the cosine of two words that WordNet links. The model alone can't tell a synonym from a mere associate.
SYNONYM_BONUS, BROADER_OR_NARROWER_BONUS = 0.35, 0.2
MIN_SIMILARITY, MIN_SIMILARITY_OUTSIDE_CODE, MAX_RELATED = 0.38, 0.6, 40
# How much each use in WordNet's tagged text lowers a word's weight, by part of speech. Nouns keep theirs.
DILUTION = {"2": 1 / 150, "3": 1 / 300, "4": 1 / 75, "5": 1 / 300}


def main():
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    synsets = read_wordnet()
    in_wordnet = {word for members, _ in synsets.values() for word in members}
    in_code = standard_library_words()
    vocabulary = {word for word in tokenizer.get_vocab() if stem(word) in in_wordnet} | {
        line.split()[0] for line in wordnet_lines("verb.exc")
    } & tokenizer.get_vocab().keys()
    vocabulary |= {word for word, files in in_code.items() if files >= (2 if stem(word) in in_wordnet else 10)}
    vocabulary = sorted(word for word in vocabulary - STOP_WORDS if re.fullmatch("[a-z]{3,}", word))
    vectors = embed(vocabulary, tokenizer, hf_hub_download(MODEL, "onnx/model.onnx"))
    write_table(vectors_by_stem(vocabulary, vectors), wordnet_bonuses(synsets), {stem(word) for word in in_code})


def wordnet_lines(name):
    return (fetch("deb:wordnet-base") / "usr/share/wordnet" / name).read_text().splitlines()


def irregular_verbs():
    return {stem(form): stem(base) for form, base, *_ in map(str.split, wordnet_lines("verb.exc"))}


def weights():
    dilutions = Counter()
    for sense, _, count in map(str.split, wordnet_lines("cntlist.rev")):
        word, _, part_of_speech = sense.partition("%")
        dilutions[stem(word)] += int(count) * DILUTION.get(part_of_speech[0], 0)
    dilutions.update({form: dilutions[base] for form, base in irregular_verbs().items() if form != base})
    return {term: 1 / (1 + dilution) for term, dilution in dilutions.items()}


def read_wordnet():
    synsets = {}
    for name, part in (("noun", "n"), ("verb", "v"), ("adj", "a"), ("adv", "r")):
        for line in wordnet_lines(f"data.{name}"):
            if line.startswith(" "):
                continue
            fields = line.split()
            end = 4 + 2 * int(fields[3], 16)
            members = {stem(word.partition("(")[0]) for word in fields[4:end:2] if word.islower()}
            pointers = [fields[at : at + 3] for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)]
            links = [(other.replace("s", "a"), offset) for kind, offset, other in pointers if kind in "@~&"]
            synsets[part, fields[0]] = members, links
    return synsets


def wordnet_bonuses(synsets):
    bonuses = defaultdict(dict)
    for members, links in synsets.values():
        for word in members:
            for link in links:
                for other in synsets[link][0]:
                    bonuses[word].setdefault(other, BROADER_OR_NARROWER_BONUS)
            bonuses[word].update(dict.fromkeys(members, SYNONYM_BONUS))
    for form, base in irregular_verbs().items():
        bonuses[form][base] = bonuses[base][form] = SYNONYM_BONUS
    return bonuses


def standard_library_words():
    """In how many files of Python's standard library each word stands."""
    counts = Counter()
    for path in Path(sysconfig.get_path("stdlib")).rglob("*.py"):
        if "site-packages" not in path.parts:
            counts.update({word for name in set(identifiers(path.read_bytes())) for word in words(name.decode())})
    return counts


def embed(vocabulary, tokenizer, model_path):
    import onnxruntime

    session = onnxruntime.InferenceSession(model_path)
    tokens = [encoding.ids for encoding in tokenizer.encode_batch(vocabulary)]
    vectors = np.zeros((len(tokens), 384), np.float32)
    for length in set(map(len, tokens)):
        positions = [position for position, ids in enumerate(tokens) if len(ids) == length]
        for batch in np.array_split(positions, len(positions) // 128 + 1):
            ids = np.array([tokens[position] for position in batch])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors - vectors.mean(axis=0)


def vectors_by_stem(vocabulary, vectors):
    sums = defaultdict(float)
    for word, vector in zip(vocabulary, vectors, strict=True):
        sums[stem(word)] += vector
    return {term: sums[term] / np.linalg.norm(sums[term]) for term in sorted(sums)}


def write_table(vectors, bonuses, in_code):
    terms, matrix = list(vectors), np.array(list(vectors.values()))
    positions = {term: position for position, term in enumerate(terms)}
    floors = np.array([MIN_SIMILARITY if term in in_code else MIN_SIMILARITY_OUTSIDE_CODE for term in terms])
    lines = [line for line in TABLE.read_text().splitlines() if line.startswith("#")]
    weight_by_term = weights()
    for term, vector in vectors.items():
        similarities = matrix @ vector
        for other, bonus in bonuses[term].items():
            if other in positions:
                similarities[positions[other]] += bonus
        similarities[positions[term]] = 0
        close = np.flatnonzero(similarities >= floors)
        close = close[np.argsort(-similarities[close])][:MAX_RELATED]
        related = [f"{terms[at]}{min(9, round(10 * similarities[at]))}" for at in close]
        lines.append(" ".join([term, str(max(1, round(10 * weight_by_term.get(term, 1)))), *related]))
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
