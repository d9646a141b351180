"""The compiled containers, each against the Python container that it stands for."""

import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ripplerank_scorer.native import arena, names, texts
from ripplerank_scorer.native.arena import Arena, ToggleSet
from ripplerank_scorer.native.columns import InFile, InMemory, InScratchFile, State
from ripplerank_scorer.native.jit import rows
from ripplerank_scorer.native.records import Column, Int64, Record, UInt8

seeded = settings(derandomize=True, max_examples=150, deadline=None)
uncached = numba.njit(_nrt=False)


class Sets(Record):
    arena: Arena
    sets: Column[ToggleSet]
    marks: Column[UInt8]


class OneTable(Record):
    table: names.Names


class OneColumn(Record):
    numbers: Column[Int64]


@uncached
def toggle(state, at, value, step):
    s = state[0]
    arena.toggle(s.arena, rows(s.marks), rows(s.sets)[at], value, step)


@uncached
def copy_members(state, at, out):
    s = state[0]
    for place, value in enumerate(arena.members(s.arena, rows(s.marks), rows(s.sets)[at])):
        out[place] = value


@uncached
def capacity(length):
    return arena.capacity(length)


@uncached
def intern(part, packed):
    address, length, _ = texts.item_at(texts.first_item(packed))
    return names.intern(part[0], address, length)


@uncached
def drop(part, id):
    names.drop(part[0], id)


@uncached
def compare(packed):
    one, length, _ = texts.item_at(texts.first_item(packed))
    other, _, _ = texts.item_at(one + length)
    return texts.same_text(one, other, length), texts.hash_text(one, length, 7) == texts.hash_text(
        other, length, 7
    )


@seeded
@given(st.integers(1, 2**30))
def test_a_block_holds_its_list_and_wastes_about_a_quarter_at_most(length):
    assert length <= capacity(length) <= length * 1.25 + 1
    assert capacity(capacity(length)) == capacity(length)


@seeded
@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.integers(0, 300), st.integers(1, 80), st.booleans()), max_size=30
    )
)
def test_sets_in_one_arena_hold_what_python_sets_hold(steps):
    state, expected = State(Sets, lambda _: InMemory()), [set() for _ in range(4)]
    state["sets"].reserve(4)
    state["marks"].reserve(64)

    def members(at):
        arena.reserve_cells(state["arena.cells"], 0)
        copy_members(state.state, at, out := np.empty(state["sets"].all["live"][at], np.int32))
        return sorted(out.tolist())

    for at, first, count, is_read in steps:
        arena.reserve_cells(state["arena.cells"], count)
        for value in range(first, first + count):
            toggle(state.state, at, value, -1 if value in expected[at] else 1)
            expected[at] ^= {value}
        assert not is_read or members(at) == sorted(expected[at])
    assert [members(at) for at in range(4)] == list(map(sorted, expected))
    assert not state["marks"].all.any()


def new_names():
    state = State(OneTable, lambda _: InMemory())
    table = names.NameTable(state, "table")
    table.reserve(0, 0)
    return state, table


words = st.text(min_size=1, max_size=40) | st.integers(1, 9000).map("x".__mul__)


@seeded
@given(st.lists(st.tuples(words, st.integers(1, 400), st.booleans()), max_size=8))
def test_names_keep_their_ids_until_dropped_and_then_leave_no_text(steps):
    (state, table), expected, ever = new_names(), {}, set()
    for word, count, is_dropping in steps + steps[::2]:
        group = [f"{word}{n}" for n in range(count if len(word) < 50 else 3)]
        table.reserve(len(group), len(texts.pack(group)))
        ever.update(group)
        for name in group:
            if is_dropping and name in expected:
                drop(table.part, expected.pop(name))
            else:
                id, is_new = intern(table.part, texts.pack([name]))
                assert is_new == (name not in expected) and expected.setdefault(name, id) == id
    ids = np.array(list(expected.values()), np.int32)
    assert len(set(expected.values())) == len(expected) == table.part["count"][0]
    assert table.texts(ids) == list(expected)

    _, copy = new_names()
    copy.load(ids, table.dump(ids))
    for one in (table, copy):
        assert one.find(list(ever)).tolist() == [expected.get(name, -1) for name in ever]

    table.reserve(0, 0)
    for id in ids:
        drop(table.part, id)
    cells = state["table.text.cells"].rows
    assert ((cells >= 0) & (cells <= len(cells))).all(), "only the chains of free blocks are left"


@seeded
@given(st.binary(min_size=1, max_size=70), st.integers(0, 69), st.integers(0, 255))
def test_texts_are_the_same_and_hash_alike_only_if_every_byte_is(one, at, flipped):
    other = bytearray(one)
    other[at % len(one)] ^= flipped
    assert compare(texts.pack([one, other])) == (not flipped, not flipped)


@seeded
@given(st.sampled_from(range(3)), st.lists(st.integers(0, 5000), max_size=6))
def test_a_column_keeps_its_rows_as_it_grows(tmp_path_factory, kind, additions):
    folder = tmp_path_factory.mktemp("column")
    backing = (InMemory(), InFile(folder / "rows"), InScratchFile(folder))[kind]
    numbers = State(OneColumn, lambda _: backing)["numbers"]
    for count in additions:
        numbers.reserve(numbers.used + count)
        numbers.all[numbers.used : numbers.used + count] = range(numbers.used, numbers.used + count)
        numbers.used += count
    assert numbers.rows.tolist() == list(range(sum(additions)))
