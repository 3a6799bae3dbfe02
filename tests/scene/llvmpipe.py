"""The same scenes through OpenGL on Mesa's llvmpipe: the reference for the tests and the benchmark's peer."""

import math
import os

import moderngl
import numpy as np

VERTEX = """
uniform mat4 placing, projection;
uniform mat3 normal_matrix;
uniform float mirror;
in vec3 position, normal; in vec2 uv; in vec4 tangent;
out vec3 place, n; out vec2 at; out vec4 t;
void main() {
    place = (placing * vec4(position, 1)).xyz;
    n = normalize(normal_matrix * normal);
    t = vec4(normalize(mat3(placing) * tangent.xyz), tangent.w * mirror);
    at = uv;
    gl_Position = projection * vec4(place, 1);
}"""
FRAGMENT = """
uniform sampler2D diffuse_map, specular_map, normal_map;
uniform vec3 colour, light_place[LIGHTS], light_colour[LIGHTS];
uniform float ambient, specular, shininess;
in vec3 place, n; in vec2 at; in vec4 t;
out vec4 pixel;
void main() {
    vec3 paint = colour, facing = n, to_eye = normalize(-place), diffuse = vec3(ambient), gloss = vec3(0);
    float strength = specular;
    if (HAS_DIFFUSE_MAP) paint *= texture(diffuse_map, at).rgb;
    if (HAS_SPECULAR_MAP) strength *= texture(specular_map, at).r;
    if (HAS_NORMAL_MAP) facing = mat3(t.xyz, cross(n, t.xyz) * t.w, n) * (texture(normal_map, at).xyz * 2 - 1);
    facing = normalize(facing);
    for (int i = 0; i < LIGHTS; i++) {
        vec3 to_light = IS_POINT[i] ? normalize(light_place[i] - place) : light_place[i];
        float lambert = max(dot(facing, to_light), 0);
        diffuse += light_colour[i] * lambert;
        float shine = pow(max(dot(facing, normalize(to_light + to_eye)), 1e-9), shininess);
        gloss += light_colour[i] * (lambert > 0 ? shine : 0);
    }
    pixel = vec4(paint * diffuse + strength * gloss, 1);
}"""
MAPS = ("diffuse_map", "specular_map", "normal_map")


def context(threads=0):
    """With 0 threads llvmpipe draws on the caller's. It reads this once in a process."""
    os.environ.update(LP_NUM_THREADS=str(threads), LIBGL_ALWAYS_SOFTWARE="1", GALLIUM_DRIVER="llvmpipe")
    gl = moderngl.create_standalone_context(backend="egl")
    assert "llvmpipe" in gl.info["GL_RENDERER"]
    return gl


def set_uniforms(program, **values):
    for name, value in values.items():
        if name in program:
            program[name].write(np.asarray(value, "f4").tobytes())


class Reference:
    def __init__(self, gl, scene, size, sampling="bilinear"):
        self.gl, self.scene, self.size = gl, scene, size
        self.target = gl.framebuffer(gl.renderbuffer(size), gl.depth_renderbuffer(size))
        self.picture = np.empty((size[1], size[0], 4), np.uint8)
        self.filter = moderngl.LINEAR if sampling == "bilinear" else moderngl.NEAREST
        self.draws = [self.prepare(thing, part) for thing in scene.objects for part in range(thing.model.parts)]

    def prepare(self, thing, part):
        material, lights, gl = thing.materials[part], self.scene.lights, self.gl
        maps = {name: texels for name in MAPS if (texels := getattr(material, name)) is not None}
        header = f"#version 330\n#define LIGHTS {len(lights)}\n"
        header += "".join(f"#define HAS_{name.upper()} {str(name in maps).lower()}\n" for name in MAPS)
        header += f"const bool IS_POINT[] = bool[]({', '.join(str(light.is_point).lower() for light in lights)});\n"
        program = gl.program(vertex_shader=header + VERTEX, fragment_shader=header + FRAGMENT)
        textures = []
        for unit, (name, texels) in enumerate(maps.items()):
            texels = texels[..., None] if texels.ndim == 2 else np.dstack([texels, texels[..., 0]])
            textures.append(gl.texture(texels.shape[1::-1], texels.shape[2], texels[::-1].tobytes()))
            textures[-1].filter = self.filter, self.filter
            program[name] = unit
        set_uniforms(program, colour=material.colour, specular=material.specular, shininess=material.shininess)
        powers = [np.multiply(light.colour, light.intensity) for light in lights]
        set_uniforms(program, ambient=self.scene.ambient, light_colour=powers)
        indices = gl.buffer(thing.model.triangles[thing.model.triangles[:, 3] == part, :3].tobytes())
        inputs = {"position": 3, "uv": 2, "normal": 3, "tangent": 4}
        form = " ".join(f"{count}f" if name in program else f"{count}x4" for name, count in inputs.items())
        layout = gl.buffer(thing.model.vertices.tobytes()), form, *(name for name in inputs if name in program)
        return thing, program, textures, gl.vertex_array(program, [layout], indices)

    def render(self, time=0.0):
        camera, (width, height) = self.scene.camera.at(time), self.size
        zoom, near, far = 1 / math.tan(math.radians(camera.fov) / 2), camera.near, camera.far
        projection = np.diag([zoom * height / width, zoom, (far + near) / (near - far), 0])
        projection[2, 3], projection[3, 2] = 2 * far * near / (near - far), -1
        places = [light.seen_by(camera)[0] for light in self.scene.lights]
        self.target.use()
        self.gl.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self.target.clear(*self.scene.background, 1)
        for thing, program, textures, array in self.draws:
            placing = camera.view @ thing.transform.matrix(time)
            mirror = np.sign(np.linalg.det(placing))
            self.gl.front_face = "ccw" if mirror > 0 else "cw"
            set_uniforms(program, placing=placing.T, projection=projection.T, light_place=places, mirror=mirror)
            set_uniforms(program, normal_matrix=np.linalg.inv(placing[:3, :3]))
            for unit, texture in enumerate(textures):
                texture.use(unit)
            array.render()
        self.target.read_into(self.picture, components=4)
        return self.picture[::-1]


def psnr(one, other):
    error = np.mean((one[..., :3].astype(float) - other[..., :3]) ** 2)
    return 10 * math.log10(255**2 / error) if error else math.inf
