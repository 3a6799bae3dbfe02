import labkit as lk
from labkit.apps.app import Player


def test_the_card_has_a_whole_border_and_shows_the_rate_and_a_pressed_button():
    player = Player(lk.apps.TestCard().program("uno"))
    idle = [player.frame(25) for _ in range(40)][-1]
    assert player.state.frames_per_second == 40
    assert idle[[0, -1]].all()
    assert idle[:, [0, -1]].all()
    assert (player.frame(0, fire=True) != idle).sum() == 7 * 3
