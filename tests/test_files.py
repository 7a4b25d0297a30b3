import os
import stat

import pytest

from skqspr._files import atomic_path


def test_the_file_appears_on_success_with_normal_permissions(tmp_path):
    target, plain = tmp_path / "out.xlsx", tmp_path / "plain"
    plain.touch()
    with atomic_path(target) as temporary:
        temporary.write_text("new")
        assert temporary.suffix == ".xlsx"
        assert not target.exists()
    assert target.read_text() == "new"
    assert target.stat().st_mode == plain.stat().st_mode
    assert set(tmp_path.iterdir()) == {target, plain}


def test_an_interruption_leaves_the_old_file(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(target) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_link_and_a_private_mode_are_kept(tmp_path):
    target, link = tmp_path / "private", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    with atomic_path(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with atomic_path(pipe) as path:
        assert path == pipe
    assert pipe.is_fifo()


@pytest.mark.parametrize(
    ("name", "error"), [("", IsADirectoryError), ("no/out.csv", FileNotFoundError)]
)
def test_a_bad_place_fails_on_entry_under_its_own_name(tmp_path, name, error):
    with pytest.raises(error) as caught, atomic_path(tmp_path / name):
        pytest.fail("the work must not start")
    assert caught.value.filename == str(tmp_path / name)
