"""The formulas give the same numbers to compiled code and to numpy, and those are the manual's."""

import numba
import numpy as np
import pytest

from ripplerank_scorer import model


def everything(baseline, links, flag):
    reach = model.reach_of(baseline)
    strength = model.domain_strength(model.floor_of(baseline), 2.5)
    vote = strength * model.vote_rate(links, reach, flag, 10)
    share = model.share_of(model.base_of(True, reach), links, flag, 10)
    passed = model.referral(vote, strength, share)
    return vote, share, model.rating_of(1 + passed), model.unlinked_page_tenths(flag, baseline) / 10


def test_the_worked_example_of_the_manual():
    assert everything(60.0, 1, False) == pytest.approx((1.831, 39.45, 24.39, 0), rel=1e-3)
    assert model.unlinked_page_tenths(True, 60.0) == 400
    assert model.handover_of(3.0) == pytest.approx(1.7)
    assert model.strength_behind_handover(1.7) == pytest.approx(3)


def test_compiled_code_and_numpy_agree():
    chance, compiled = np.random.default_rng(1), numba.njit(_nrt=False)(everything)
    inputs = chance.uniform(0, 100, 200).astype("f4"), chance.integers(0, 40, 200), chance.random(200) < 0.3
    one_by_one = np.array(list(map(compiled, *inputs, strict=True)))
    assert np.allclose(one_by_one, np.transpose(everything(*inputs)), rtol=1e-12, atol=0)
