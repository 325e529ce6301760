"""The steps from a token's vector to its state: word by word, window by window or layer by layer."""

from typing import Any

import numpy as np

from sentemb_core.figures.steps.walkthrough import TokenRows, Walkthrough
from sentemb_core.layers import registry
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message
from sentemb_core.models.explaining.trace import Stage, Sweep

_CELLS = {"identity-rnn": "RNN", "elmo": "LSTM"}  # `recurrent` names its cell in a setting


def add_lookup(walk: Walkthrough, rows: TokenRows, stage: Stage) -> None:
    """Each token gets its vector from a table."""
    values, name = stage.view.values, stage.step.name
    walk.chapter(walk.say("chapter.vectors"))
    _add_flow(walk, walk.say("heading.vectors"), rows, None, values, walk.say("box.table"), "tokens", "vectors")
    walk.step(walk.say_of_part("vectors", name, size=values.shape[1]))


def add_encoder(walk: Walkthrough, rows: TokenRows, inputs: Floats, stage: Stage) -> None:
    name, states, sweeps = stage.step.name, stage.view.values, stage.sweeps
    if name == "transformer" and not sweeps and np.array_equal(inputs, states):  # a model that is read at layer 0
        return
    for number, sweep in enumerate(sweeps, 1):
        if sweep.kind == "attention":
            _add_layer(walk, rows, stage, sweep, number)
        elif sweep.kind == "window":
            _add_windows(walk, rows, stage, sweep, number)
        else:
            _add_direction(walk, rows, stage, sweep, number)
    if not sweeps:
        walk.chapter(Message(f"part.{name}").render(walk.language))
        add_each_token(walk, rows, inputs, stage, _heading(walk, stage))
    elif len(sweeps) > 1 and np.array_equal(np.hstack([sweep.states for sweep in sweeps]), states):
        _add_join(walk, rows, stage)
    elif not _ends_in(sweeps[-1], states):
        walk.chapter(walk.say("chapter.mix"))
        last = np.hstack([sweep.states for sweep in (sweeps[-1:] if sweeps[0].kind == "attention" else sweeps)])
        box, note = walk.say("box.mix"), walk.say("mix_note")
        _add_flow(walk, _heading(walk, stage), rows, last, states, box, "states", note=note)
        walk.step(walk.say_of_part("mix", name, size=states.shape[1]))


def _ends_in(sweep: Sweep, states: Floats) -> bool:
    """Whether the pass gave these states. A model's prompt has states that are then set to zero, and do not count."""
    kept = states.any(1)
    return sweep.states.shape == states.shape and np.allclose(sweep.states[kept], states[kept], atol=1e-6)


def add_each_token(walk: Walkthrough, rows: TokenRows, inputs: Floats, stage: Stage, heading: str) -> None:
    """A step that does the same to every token at once."""
    name, states = stage.step.name, stage.view.values
    reads = [[*range(max(0, row - (name == "bigrams")), row + 1)] for row in range(len(rows.places))]
    _add_flow(walk, heading, rows, inputs, states, walk.say_of_part("box", name), reads=reads, out="new_vectors")
    walk.step(walk.say_of_part("encoder", name, size=states.shape[1]))


def add_word_by_word(walk: Walkthrough, rows: TokenRows, sweep: Sweep, heading: str, box: str, texts: str) -> None:
    """One step for each word, in which the box takes the word and its own result so far.

    `texts` is the table of their sentences: `first`, `next`, `last` and `only`.
    """
    read = np.flatnonzero(sweep.mask)[:: -1 if sweep.kind == "backward" else 1].tolist()
    before = dict(zip(read[1:], read, strict=False))
    previous = [rows.row_of(before[place]) if place in before else None for place in rows.places]
    holds = ("matrices", "products") if texts == "product" else ("vectors", "states")
    wires: dict[str, Any] = {"previous": previous, "isInTurn": True, "isProduct": texts == "product"}
    _add_flow(walk, heading, rows, sweep.inputs, sweep.states, box, *holds, **wires)
    sentences = {}
    for place in read:
        turn = ("last" if place in before else "only") if place == read[-1] else "next" if place in before else "first"
        words = {"word": rows.name(place), "previous": rows.name(before.get(place, place))}
        sentences[place] = Message(f"step.{texts}.{turn}", cell=box, size=sweep.states.shape[1], **words)
    _add_turns(walk, rows, sentences, is_backward=sweep.kind == "backward")


def _add_direction(walk: Walkthrough, rows: TokenRows, stage: Stage, sweep: Sweep, number: int) -> None:
    name = _sweep_name(walk, stage, number)
    walk.chapter(name if len(stage.sweeps) > 1 else walk.say("chapter.encoder"))
    cell = _CELLS.get(stage.step.name) or registry.describe(stage.step.name).complete(stage.step.settings).get("cell")
    box = str(cell or "RNN").upper()
    add_word_by_word(walk, rows, sweep, walk.say(f"heading.{sweep.kind}", cell=box), box, "recurrent")


def _add_windows(walk: Walkthrough, rows: TokenRows, stage: Stage, sweep: Sweep, number: int) -> None:
    name, read = _sweep_name(walk, stage, number), np.flatnonzero(sweep.mask).tolist()
    walk.chapter(name)
    is_upper = number > 1 and sweep.inputs is stage.sweeps[number - 2].states
    is_dilated = max(sweep.offsets) > len(sweep.offsets) // 2
    text = "single" if len(sweep.offsets) == 1 else "dilated" if is_dilated else "upper" if is_upper else "plain"
    reads, sentences = {}, {}
    for middle, place in enumerate(read):
        if place in rows.places:
            window = [read[middle + offset] for offset in sweep.offsets if 0 <= middle + offset < len(read)]
            reads[place] = sorted({*map(rows.row_of, window)})
            words = walk.say("between_words").join(walk.say("quoted", word=rows.name(each)) for each in window)
            values = {"word": rows.name(place), "words": words, "size": sweep.states.shape[1]}
            sentences[place] = Message(f"step.window.{text}", **values)
            if len(window) < len(sweep.offsets):
                sentences[place] = Message("step.window.at_edge", sentence=sentences[place])
        else:
            sentences[place] = Message("step.left_out", count=rows.left_out)
    heading = walk.say("heading.window", name=name)
    each_row = [[] if place is None else reads.get(place, []) for place in rows.places]
    box, note = walk.say("box.window"), walk.say_of_part("window_note", stage.step.name)
    into = "states" if is_upper else "vectors"
    _add_flow(walk, heading, rows, sweep.inputs, sweep.states, box, into, reads=each_row, isInTurn=True, note=note)
    _add_turns(walk, rows, sentences, is_backward=False)


def _add_turns(walk: Walkthrough, rows: TokenRows, sentences: dict[int, Message], is_backward: bool) -> None:
    """A step for each row of the latest scene. `sentences` has one for each token that is not skipped."""
    order = list(enumerate(rows.places))[:: -1 if is_backward else 1]
    for turn, (row, place) in enumerate(order):
        if place is None:
            text = walk.say("left_out", count=rows.left_out)
        elif place in sentences:
            text = sentences[place].render(walk.language)
        else:
            text = walk.say("skipped", word=rows.name(place))
        walk.step(text, is_printed=turn == min(2, len(order) // 2), row=row)


def _add_layer(walk: Walkthrough, rows: TokenRows, stage: Stage, sweep: Sweep, number: int) -> None:
    assert sweep.attention is not None
    count = len(stage.sweeps)
    walk.chapter(walk.say("chapter.layers"))
    weights = rows.take(rows.take(sweep.attention).T).T
    if rows.left_out:  # their row stands for all of them
        weights[:, rows.places.index(None)] = rows.take(sweep.attention).sum(1) - weights.sum(1)
    heading = walk.say("heading.layer", number=number, count=count)
    shares = weights.astype(float).round(4)
    _add_flow(
        walk, heading, rows, sweep.inputs, sweep.states, "", "states" if number > 1 else "vectors", attention=shares
    )
    first = "first_pocket" if stage.step.name == "pocket" else "first"
    text = first if number == 1 else "last" if number == count else "next"
    walk.step(walk.say(f"layer.{text}", number=number, below=number - 1), is_printed=number in (1, count))


def _add_join(walk: Walkthrough, rows: TokenRows, stage: Stage) -> None:
    walk.chapter(walk.say("chapter.join"))
    blocks = [
        {"label": _sweep_name(walk, stage, number), "table": walk.table(sweep.states, rows)}
        for number, sweep in enumerate(stage.sweeps, 1)
    ]
    walk.scene("join", walk.say("heading.join"), rows=rows.labels, blocks=blocks)
    kinds = {sweep.kind for sweep in stage.sweeps}
    text = "windows" if kinds == {"window"} else "directions" if len(kinds) > 1 else "one_direction"
    walk.step(walk.say(f"join.{text}", count=len(blocks), size=stage.view.shape[1]))


def _sweep_name(walk: Walkthrough, stage: Stage, number: int) -> str:
    sweep = stage.sweeps[number - 1]
    if sweep.kind == "window":
        is_parallel = len(stage.sweeps) > 1 and stage.sweeps[1].inputs is stage.sweeps[0].inputs
        return walk.say("chapter.width" if is_parallel else "chapter.layer", number=number, width=len(sweep.offsets))
    kinds, name = [each.kind for each in stage.sweeps], walk.say(f"chapter.{sweep.kind}")
    return f"{name} {kinds[:number].count(sweep.kind)}" if kinds.count(sweep.kind) > 1 else name


def _heading(walk: Walkthrough, stage: Stage) -> str:
    return walk.say("heading.encoder", part=Message(f"part.{stage.step.name}"))


def _add_flow(
    walk: Walkthrough,
    heading: str,
    rows: TokenRows,
    inputs: Floats | None,
    states: Floats,
    box: str,
    into: str = "vectors",
    out: str = "states",
    **wires: object,
) -> None:
    """A scene of two tables, with wires from the rows that are read to the row that is made.

    `into` and `out` say what the tables hold.
    """
    tables = {"inputs": None if inputs is None else walk.table(inputs, rows), "outputs": walk.table(states, rows)}
    labels = {"into": walk.say(f"into.{into}"), "out": walk.say(f"out.{out}")}
    walk.scene("flow", heading, rows=rows.labels, box=box, **labels, **tables, **wires)
