"""The scanline renderer. docs/architecture.md follows one opaque, Phong-shaded pixel through it.

Other pictures branch off that path. Python files are here and the others in ext/scanline, unless a folder is given.

Before binning
    Sections: renderers/sections.py gives `Painter` the cut scene, and turns its face numbers back into the whole's.
    The ground: ground.py makes an image of its shadow, which is laid over the background at the end.
    Hidden instances: binned.pxi scans the nearest few first, and drops those that they hide (hidden_instances.pxd).
    The near and far planes: clipping.pxd.
    A lens that distorts: renderers/warps.py keeps the table of ext/scene/warp.pxd. warped_boxes.pxd bins the faces, and
        warped_fill.pxd later takes the place of fill.pxd.
During binning, in easel.py
    Edges: edges.py picks them from the table of scene/edges.py, and they are drawn as lines.
    Shadows: shadows.py prepares what their rays are tested against.
After binning
    Flat and Gouraud shading: lighting.py lights the faces or vertices that binning kept, into a `LightTable`
        (light_table.pxi). That light is interpolated, and lamps.pxd is skipped. While one thread lights a small scene,
        the others scan (head_start.pxi).
    Hidden faces: hidden_faces.pxd drops hidden back faces, and hidden_tiles.pxd the hidden parts of large ones.
With the z-buffer
    Faces in one plane: ties.pxd notices depths too close to tell, and asks ext/scene/coplanar.pxd.
    Points and lines: marks.pxd lists their stages. They fill a z-buffer of their own against the faces'.
    Data buffers: measure.pxd meets each pixel's ray with its face in float64.
While shading
    Metallic-roughness: finishes.pxd and microfacets.pxd.
    A sky: surroundings.pxd, from the levels that ext/shading/prefilter.pyx has blurred, one a tenth of roughness.
    Shadows: receivers.pxd casts a ray to each lamp from each sample, and blockers.pxd settles it in float64. shadows.py
        chose what it is tested against: a grid of faces in the lamp's view (caster_grid.pxd), or for a large scene
        the hierarchy of `trace`, which holds each mesh once and is slower for each ray.
    Occlusion: occluding.pxd. occlusion.pyx interpolates between the nodes of lattice.pxd, and casts the rays of
        openness.pxd from any that no frame has needed before.
    A user's function: lighting.py takes the place of lamps.pxd, through handover.pxd. Other threads scan and paint
        meanwhile (relay.pxd). answers.py keeps what it gave, for the frame's later pictures.
    Wireframes: wires.pxd draws them over the shaded colour.
    Translucent faces: layers.pxd shades each, and blends them front to back; glass.pxd does so channel by channel.
"""

from raster.renderers.scanline.rendering import render

__all__ = ["render"]
