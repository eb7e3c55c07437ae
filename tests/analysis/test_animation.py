import numpy as np
import pytest
from PIL import Image, ImageSequence

import hyperagents as ha
from hyperagents.cli import main


def picture_of_the_hypergraph(frame):
    return np.asarray(frame.convert("L"))[:, :560]


def test_a_film_of_a_scenario_fills_up(tmp_path):
    film = tmp_path / "slides" / "growth.gif"
    assert main(["animate", "hawkes_ba", "--out", str(film), "--seconds", "0.6"]) == 0
    with Image.open(film) as image:
        assert image.size == (960, 540)
        ink = [(picture_of_the_hypergraph(f) < 200).sum() for f in ImageSequence.Iterator(image)]
    assert len(ink) == 6
    assert ink[0] == 0 < min(ink[1:])  # the BA kernel starts empty
    assert [path.name for path in film.parent.iterdir()] == ["growth.gif"]


def test_a_film_shows_only_the_living(tmp_path):
    model = ha.GrowthModel(ha.RohGoh("M_PP", node_lifetime=4), rng=1)
    model.grow(events=300)
    ha.animate(model.history, tmp_path / "a.gif", seconds=0.6)
    with Image.open(tmp_path / "a.gif") as image:
        ink = [(picture_of_the_hypergraph(f) < 200).sum() for f in ImageSequence.Iterator(image)]
    assert 0 < ink[-1] < 10 * ink[0]


def test_a_film_of_a_saved_history(tmp_path, capsys):
    model = ha.GrowthModel("C_PR", rng=1)
    model.grow(events=50)
    model.history.save(saved := tmp_path / "run.hif.json")
    options = ["--out", str(tmp_path / "a.gif"), "--seconds", "0.2", "--events", "9"]
    assert main(["animate", str(saved), *options]) == 0
    assert "9 events" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "events", "seconds", "message"),
    [("a.avi", 5, 1, r"\.gif, \.mp4"), ("a.gif", 6000, 1, "too many"), ("a.gif", 5, 0, "seconds")],
)
def test_bad_input(tmp_path, name, events, seconds, message):
    model = ha.GrowthModel(rng=1)
    model.grow(events=events)
    with pytest.raises(ValueError, match=message):
        ha.animate(model.history, tmp_path / name, seconds=seconds)
    assert not list(tmp_path.iterdir())
