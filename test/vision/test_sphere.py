import numpy as np
import pytest

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.vision.gaze import PART_RIM, WHOLE_RIM
from sctrnn_ros.vision.image import GREEN, to_rgb
from sctrnn_ros.vision.sphere import annotate, find_circles

Y, X = np.mgrid[:240, :320] + 0.5
RED, WOOD, SKIN, ORANGE = (205, 35, 40), (160, 115, 75), (230, 160, 130), (240, 110, 10)
LIGHTS = {
    "white": (1, 1, 1),
    "dim": (0.2, 0.2, 0.2),
    "warm": (1, 0.75, 0.45),
    "cold": (0.8, 0.9, 1),
}


def disc(x, y, radius):
    return np.hypot(X - x, Y - y) < radius


def picture(*patches, light="white", noise=0.0):
    image = np.full((240, 320, 3), WOOD, float)
    for where, colour in patches:
        image[where] = colour
    image = image * LIGHTS[light] + np.random.default_rng(0).normal(0, noise, image.shape)
    return image.clip(0, 255).astype(np.uint8)


def whole(image):
    return [circle for circle in find_circles(image) if circle.rim >= WHOLE_RIM]


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("noise", [0, 12])
def test_only_the_sphere_is_found_in_any_light_and_noise(light, noise):
    others = (disc(60, 60, 35), SKIN), (disc(60, 180, 35), ORANGE)
    image = picture((disc(200, 100, 25), RED), *others, light=light, noise=noise)
    (circle,) = whole(image)
    assert circle[:2] == pytest.approx((200, 100), abs=1)
    assert circle.radius == pytest.approx(25, rel=0.12)


@pytest.mark.parametrize("radius", [9, 15, 40, 90])
def test_spheres_near_and_far_are_whole(radius):
    assert len(whole(picture((disc(161, 119, radius), RED)))) == 1


def test_a_highlight_is_part_of_the_sphere():
    (circle,) = whole(picture((disc(200, 100, 25), RED), (disc(193, 92, 7), (255, 255, 255))))
    assert circle[:2] == pytest.approx((200, 100), abs=0.5)


@pytest.mark.parametrize("cover", [disc(222, 112, 26), X > 202, abs(X - 205) < 6])
def test_a_covered_sphere_keeps_its_centre(cover):
    circle = find_circles(picture((disc(200, 100, 30), RED), (cover, SKIN)))[0]
    assert circle[:3] == pytest.approx((200, 100, 30), abs=2)
    assert circle.rim >= PART_RIM


@pytest.mark.parametrize(("width", "height"), [(30, 30), (45, 45), (60, 15), (20, 14), (25, 35)])
@pytest.mark.parametrize("turn", [0, 0.3, np.pi / 4])
def test_a_red_box_is_no_sphere(width, height, turn):
    turned = (X - 160 + 1j * (Y - 120)) * np.exp(1j * turn)
    assert not whole(picture(((abs(turned.real) < width) & (abs(turned.imag) < height), RED)))


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), RED])
def test_a_plain_image_shows_nothing(colour):
    assert not whole(picture((X > 0, colour), noise=12))


@pytest.mark.parametrize(
    ("encoding", "order"), [("rgb8", [0, 1, 2]), ("bgr8", [2, 1, 0]), ("bgra8", [2, 1, 0, 0])]
)
def test_encodings_and_padded_rows_give_the_same_pixels(encoding, order):
    rgb = picture((disc(200, 100, 25), RED))
    rows = np.pad(rgb[..., order].reshape(240, -1), ((0, 0), (0, 5)))
    decoded = to_rgb(rows.tobytes(), encoding=encoding, width=320, height=240, step=rows.shape[1])
    assert np.array_equal(decoded, rgb)


@pytest.mark.parametrize(("encoding", "complaint"), [("mono8", "rgb8"), ("rgb8", "5 bytes")])
def test_an_unusable_image_is_named(encoding, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        to_rgb(bytes(5), encoding=encoding, width=2, height=2, step=6)


def test_the_debug_image_rings_the_sphere():
    image = picture((disc(200, 100, 25), RED))
    circles = find_circles(image)
    ring = (annotate(image, circles, circles[0]) == GREEN).all(axis=2)
    assert np.hypot(X[ring] - 200, Y[ring] - 100) == pytest.approx(25, abs=2.5)
    assert ring.sum() > 200
