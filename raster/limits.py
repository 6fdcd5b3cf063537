"""Every limit on input, each with its reason. The manual shows this file."""

# Of a frame: inside the guard band of ±65,536 pixels, whose coordinates take 25 bits and their products 52.
IMAGE_SIDE = 32_768
# Twice 16K (15360×8640). The colour alone is 805 MB.
IMAGE_PIXELS = 1 << 28
# In a whole scene, instances counted. Three corners a triangle must index in an int32.
TRIANGLES = 100_000_000
VERTICES = 3 * TRIANGLES
# Of a glTF scene, GPU instances counted. Each takes some hundred bytes for its matrices and its name.
OBJECTS = 5_000_000
# In all of a glTF file's accessors that store no data, unless a stored one has the same length. They cost it no bytes.
UNSTORED_ELEMENTS = 1 << 22
# Moves of a vertex by a morph target or a joint, in one pose of a glTF scene. Each takes about 20 ns.
DEFORMATIONS = 1_000_000_000
# The times of a glTF animation's keys, and the values that it gives at once. Accessors may overlap, and so be free.
ANIMATION_NUMBERS = 20_000_000
# Points and lines in a whole scene. Each has a number in an int32.
MARKS = 100_000_000
# A point's size or a line's width, in pixels. The square of its radius in 1/256 pixel must fit in an int32.
MARK_SIZE = 256
# Of one polygon in a file.
POLYGON_CORNERS = 1_000_000
# Of a model in text: room for such a polygon with three nine-digit indices a corner.
LINE_LENGTH = 1 << 25
# Models pack to a third or a tenth, and a bomb to a thousandth. No stretch of a gzipped file may unpack to more than
# GZIP_RATIO times its size plus GZIP_EXCESS bytes, which take a fraction of a second.
GZIP_RATIO = 100
GZIP_EXCESS = 1 << 26
# Of a mesh, as in ext/scene/geometry.pxd. A glTF texture that asks for a later one warns and is left out.
UV_SETS = 8
# Of a texture or a background. A texel takes 8 bytes and its mip-maps a third more: 1.4 GB.
# In a model file, a larger texture warns and is left out.
TEXTURE_SIDE = 32_768
TEXTURE_PIXELS = 1 << 27
# Texels around the islands of `render_uv`. Each takes a pass over the texture.
UV_PADDING = 64
LIGHTS = 1024
# In `render`, each casts a ray from every sample, and keeps a grid: a few MB, or up to 140 MB among slivers.
SHADOW_LIGHTS = 32
THREADS = 256
# The determinant of three positions, times a focal length squared, must fit in a float64.
COORDINATE = 1e60
# Light and emission are multiplied and summed in float32.
INTENSITY = 1e18
# Of a set of views or a turntable. Their cameras are all made at once, at about 1 kB each.
VIEWS = 100_000
# Over all frames of a GIF or a WebP, whose encoders hold them all, at up to 4 bytes a pixel.
ANIMATION_PIXELS = 1 << 29
# Rays for each pixel. A sample's number, times its shadow rays, indexes a 32-bit sequence.
RAY_SAMPLES = 1 << 20
# Whitted's method recurses, with a few kilobytes of a thread's stack for each bounce.
RAY_DEPTH = 256
# Of radiosity, and so also the triangles of its scene. Each takes a few kilobytes while it is solved.
PATCHES = 2_000_000
# Two rounds halve a piece's size, which stops at 1/24 of a patch's; more rounds only spread the finest pieces further.
REFINEMENTS = 32
# Of a colour bar's label, which is cut to the picture's height in any case.
LABEL_LENGTH = 256
