from concurrent.futures import ThreadPoolExecutor

import pytest

from sctrnn_ros.data.formats.bag_folder import check_setup, claim_next, discard
from sctrnn_ros.errors import SctrnnError


def test_numbers_go_on_after_gaps_strangers_and_discards(tmp_path):
    for name in ("demo_002", "demo_041", "demo_old", "notes"):
        (tmp_path / name).mkdir()
    discard(tmp_path / "demo_041")
    assert claim_next(tmp_path).name == "demo_042"


def test_recorders_that_share_a_folder_never_share_a_bag(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(claim_next, [tmp_path] * 64))) == 64


@pytest.mark.parametrize("damage", ["", "{", "rosbag2_bagfile_information: {custom_data: ~}"])
def test_a_damaged_bag_neither_blocks_a_session_nor_hides_a_mismatch(tmp_path, damage):
    (claim_next(tmp_path) / "metadata.yaml").write_text(damage)
    whole = "rosbag2_bagfile_information: {custom_data: {camera: front}}"
    (claim_next(tmp_path) / "metadata.yaml").write_text(whole)
    check_setup(tmp_path, {"camera": "front", "robot": "nao"})
    with pytest.raises(SctrnnError, match="demo_002 was taught with camera front"):
        check_setup(tmp_path, {"camera": "bottom"})
