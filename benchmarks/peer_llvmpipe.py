"""Mesa llvmpipe through moderngl, at its best: resident buffers, a shader for the one job, and reused outputs.

Needs Debian's libegl1, libgl1, libegl-dev, libgl-dev and libgl1-mesa-dri.
"""

import os
from functools import cache

import moderngl
import numpy as np
from workloads import AMBIENT, DIFFUSE, SHININESS, SPECULAR, Workload

import raster

SRGB8_ALPHA8, FRAMEBUFFER_SRGB = 0x8C43, 0x8DB9
NEAR, FAR = 0.01, 10


@cache
def context() -> moderngl.Context:
    os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
    return moderngl.create_context(standalone=True, backend="egl")


def _sources(job: Workload) -> dict[str, str]:
    lamps = "".join(
        f"""
        l = normalize(vec3{position} - position);
        cosine = max(dot(normal, l), 0.);
        diffuse += cosine;
        specular += cosine > 0. ? pow(max(dot(normal, normalize(l + to_eye)), 1e-9), {float(SHININESS)}) : 0.;"""
        for position in job.lamps
    )
    common = f"""#version 330
        uniform vec3 eye;
        vec3 shade(vec3 position, vec3 normal, vec3 albedo) {{
            vec3 l, to_eye = normalize(eye - position);
            float cosine, diffuse = 0., specular = 0.;
            {lamps}
            return albedo * ({AMBIENT} + diffuse / {len(job.lamps)}.) + {SPECULAR / len(job.lamps)} * specular;
        }}"""
    albedo = f"vec3{DIFFUSE}" + (" * texture(image, v_uv).rgb" if job.textured else "")
    front = "true" if job.cull == "back" else "gl_FrontFacing"
    if job.shading == "gouraud":
        passed = "vec3 v_front, v_back;"
        per_vertex = f"v_front = shade(position, normal, {albedo}); v_back = shade(position, -normal, {albedo});"
        light = f"{front} ? v_front : v_back"
    else:
        passed = "vec3 v_position, v_normal;"
        per_vertex = "v_position = position; v_normal = normal; v_uv = uv;"
        light = f"shade(v_position, normalize({front} ? v_normal : -v_normal), {albedo})"
    extra_outputs, extra_writes = "", ""
    if job.measured:
        extra_outputs = "layout(location = 1) out float depth; layout(location = 2) out int face;"
        extra_writes = "depth = 1. / gl_FragCoord.w; face = gl_PrimitiveID + 1;"
    return {
        "vertex_shader": f"""{common}
            uniform mat4 to_clip; in vec3 position, normal; in vec2 uv; out {passed} out vec2 v_uv;
            void main() {{ gl_Position = to_clip * vec4(position, 1); {per_vertex} }}""",
        "fragment_shader": f"""{common}
            uniform sampler2D image; in {passed} in vec2 v_uv; layout(location = 0) out vec4 color; {extra_outputs}
            void main() {{ color = vec4({light}, 1); {extra_writes} }}""",
    }


class Llvmpipe:
    def __init__(self, job: Workload) -> None:
        gl, (vertices, faces, normals) = context(), job.geometry
        self.job, self.program = job, gl.program(**_sources(job))
        self.positions, self.normals = gl.buffer(vertices.astype("f4")), gl.buffer(normals.astype("f4"))
        streams = [(self.positions, "3f", "position"), (self.normals, "3f", "normal")]
        if job.textured:
            streams.append((gl.buffer(job.uvs.astype("f4")), "2f", "uv"))
            rgba = np.pad(job.texture[::-1], ((0, 0), (0, 0), (0, 1)), constant_values=255)
            self.texture = gl.texture(rgba.shape[1::-1], 4, rgba.tobytes(), internal_format=SRGB8_ALPHA8)
            self.texture.build_mipmaps()
            self.texture.use()
        self.triangles = gl.vertex_array(self.program, streams, gl.buffer(faces.astype("i4")))
        samples = job.samples if job.samples > 1 else 0
        targets = [gl.texture(job.size, 4, samples=samples, internal_format=SRGB8_ALPHA8)]
        targets += [gl.texture(job.size, 1, dtype=kind) for kind in ("f4", "i4") if job.measured]
        self.drawn = self.readable = gl.framebuffer(targets, gl.depth_renderbuffer(job.size, samples=samples))
        if samples:
            self.readable = gl.framebuffer([gl.texture(job.size, 4, internal_format=SRGB8_ALPHA8)])
        self.outputs = {"color": np.empty((*job.size[::-1], 4), "u1")}
        if job.measured:
            self.outputs |= {"depth": np.empty(job.size[::-1], "f4"), "face_id": np.empty(job.size[::-1], "i4")}
        gl.enable_only(gl.DEPTH_TEST | gl.CULL_FACE * (job.cull == "back"))
        gl.enable_direct(FRAMEBUFFER_SRGB)
        gl.front_face = "cw"  # rows come back top first, which mirrors the image

    def prepare(self, camera: raster.Camera, pose: raster.Mesh | None) -> None:
        """Work that is left out of the time: the matrix, and a deformed mesh's vertices and normals as float32."""
        width, height = self.job.size
        k = camera.K
        depth_row = 0, 0, (FAR + NEAR) / (FAR - NEAR), -2 * FAR * NEAR / (FAR - NEAR)
        lens = np.array([(2 * k[0, 0] / width, 0, 0, 0), (0, 2 * k[1, 1] / height, 0, 0), depth_row, (0, 0, 1, 0)])
        self.matrix = (lens @ np.vstack([np.c_[camera.R, camera.t], (0, 0, 0, 1)])).T.astype("f4").tobytes()
        self.eye, self.uploads = tuple(camera.eye), []
        if pose is not None:
            normals = np.zeros(pose.vertices.shape, "f4")
            normals[pose.faces] = pose.corner_normals
            self.uploads = [(self.positions, pose.vertices.astype("f4")), (self.normals, normals)]

    def draw(self) -> dict[str, np.ndarray]:
        """The colour has a fourth channel, and face ids count from 1."""
        for buffer, values in self.uploads:
            buffer.write(values)
        self.program["to_clip"].write(self.matrix)
        self.program["eye"].value = self.eye
        self.drawn.use()
        self.drawn.clear()
        self.triangles.render()
        if self.readable is not self.drawn:
            context().copy_framebuffer(self.readable, self.drawn)
        for number, output in enumerate(self.outputs.values()):
            kind = ("f1", "f4", "i4")[number]
            self.readable.read_into(output, components=1 if number else 4, attachment=number, dtype=kind)
        return self.outputs
