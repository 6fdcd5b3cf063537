"""The soft shadow of a scene on its ground: measured by rays on a grid, once, and then looked up at each pixel.

raster/renderers/scanline/ground.py lays the grid out.
"""

import numpy as np

from libc.math cimport sqrtf
from libc.stdint cimport int32_t

from core.memory cimport require
from core.points cimport Point, padd, pscale, read_point
from core.vector cimport LANES, any_lane, groups_in, istore, keep, load, lt, splat, store, to_float, to_int, vf, vi
from core.vector4 cimport as_d4, as_f4
from core.workers cimport DONE, Worker
from raster._native.hierarchies cimport HierarchyData
from raster._native.tasks cimport run_tasks
from raster._native.warps cimport WarpData, warp_in
from scene.bvh cimport Hierarchy
from scene.hits cimport Hit, Ray, aim_ray
from scene.traverse cimport traverse
from scene.warp cimport Spots, Warp, centers_of


cdef enum:
    ROWS = 32  # of pixels in a task


cdef struct Survey:
    const Hierarchy* hierarchy
    const float* directions  # (4·count,3) about +Z. The nodes of each 2×2 block share them out.
    int count, columns
    Point corner, across, along, up
    double spacing
    float spread
    float* shadow


cdef int survey_row(void* context, int phase, int row, Worker* worker) noexcept nogil:
    """A face counts for less the farther aside it is, and for nothing from `spread` on, so the shadow ends there."""
    cdef const Survey* survey = <const Survey*> context
    cdef const float* d
    cdef Point place, way
    cdef Ray ray
    cdef Hit hit
    cdef float reach, aside, total
    cdef int column, i
    for column in range(survey.columns):
        place = padd(pscale(survey.across, column), pscale(survey.along, row))
        place, total = padd(survey.corner, pscale(place, survey.spacing)), 0
        for i in range(survey.count):
            d = survey.directions + 3 * (4 * i + 2 * (row & 1) + (column & 1))
            way = padd(padd(pscale(survey.across, d[0]), pscale(survey.along, d[1])), pscale(survey.up, d[2]))
            reach = survey.spread / sqrtf(d[0] * d[0] + d[1] * d[1])
            aim_ray(&ray, as_d4(place), as_f4(way), reach)
            traverse(survey.hierarchy, &ray, &hit, False)
            if hit.part:
                aside = hit.distance / reach
                total += (<float> 1 - aside) * (<float> 1 - aside) * (<float> 1 + aside + aside)
        survey.shadow[row * survey.columns + column] = total / survey.count
    return DONE


def surveyed(
    HierarchyData hierarchy not None, const float[:, ::1] rays, *, corner, axes, double spacing, float spread,
    int rows, int columns, int threads,
):
    """(rows,columns) float32: the share of the sky that each node has lost. All is in ray space."""
    require(rays.shape[0] >= 4 and rays.shape[1] == 3 and rows > 0 and columns > 0, "the survey")
    shadow = np.empty((rows, columns), np.float32)
    cdef float[:, ::1] nodes = shadow
    cdef Survey survey
    survey.hierarchy, survey.directions, survey.count = &hierarchy.hierarchy, &rays[0, 0], rays.shape[0] // 4
    survey.across, survey.along, survey.up = read_point(axes[0]), read_point(axes[1]), read_point(axes[2])
    survey.corner, survey.spacing, survey.spread = read_point(corner), spacing, spread
    survey.columns, survey.shadow = columns, &nodes[0, 0]
    run_tasks(survey_row, &survey, (rows,), threads)
    return shadow


cdef struct Picture:
    float to_grid[3][3]
    const float* nodes
    int rows, columns, width, height
    const Warp* warp  # or NULL
    float* shadow


cdef inline vf row_times(const float* row, Spots at) noexcept nogil:
    return (splat(row[1]) * at.y + splat(row[2])) + splat(row[0]) * at.x


cdef int look_up_rows(void* context, int phase, int task, Worker* worker) noexcept nogil:
    cdef const Picture* picture = <const Picture*> context
    cdef float corners[4][LANES]
    cdef float found[LANES]
    cdef int32_t places[LANES]
    cdef const float* node
    cdef Spots at
    cdef vf u, v, w, upper, lower, zero = splat(0)
    cdef vi inside
    cdef int y, g, i
    for y in range(task * ROWS, min((task + 1) * ROWS, picture.height)):
        for g in range(groups_in(picture.width)):
            at = centers_of(picture.warp, g * LANES, y)
            w = row_times(picture.to_grid[2], at)
            u, v = row_times(picture.to_grid[0], at) / w, row_times(picture.to_grid[1], at) / w
            inside = lt(zero, w) & lt(zero, u) & lt(zero, v)
            inside = inside & lt(u, splat(picture.columns - 1)) & lt(v, splat(picture.rows - 1))
            if not any_lane(inside):
                continue
            u, v = keep(inside, u), keep(inside, v)
            istore(places, to_int(v) * picture.columns + to_int(u))
            for i in range(LANES):
                node = picture.nodes + places[i]
                corners[0][i], corners[1][i] = node[0], node[1]
                corners[2][i], corners[3][i] = node[picture.columns], node[picture.columns + 1]
            u, v = u - to_float(to_int(u)), v - to_float(to_int(v))
            upper = load(corners[0]) + (load(corners[1]) - load(corners[0])) * u
            lower = load(corners[2]) + (load(corners[3]) - load(corners[2])) * u
            store(found, keep(inside, upper + (lower - upper) * v))
            for i in range(min(<int> LANES, picture.width - g * LANES)):
                picture.shadow[<Py_ssize_t> y * picture.width + g * LANES + i] = found[i]
    return DONE


def looked_up(const float[:, ::1] nodes, to_grid, int width, int height, WarpData warp, int threads):
    """(H,W) float32. The 3×3 `to_grid` takes a pixel's (x, y, 1) to w·(column, row, 1), with w > 0 on the ground."""
    require(nodes.shape[0] > 1 and nodes.shape[1] > 1, "the grid")
    shadow = np.zeros((height, width), np.float32)
    cdef float[:, ::1] pixels = shadow
    cdef Picture picture
    picture.to_grid, picture.nodes, picture.shadow, picture.warp = to_grid, &nodes[0, 0], &pixels[0, 0], warp_in(warp)
    picture.rows, picture.columns, picture.width, picture.height = nodes.shape[0], nodes.shape[1], width, height
    run_tasks(look_up_rows, &picture, ((height + ROWS - 1) // ROWS,), threads)
    return shadow
