"""Finding markers and colours in images, calibrating a camera, and keeping a head on a thing."""
