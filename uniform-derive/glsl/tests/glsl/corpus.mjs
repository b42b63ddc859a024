// Writes the shaders of published packages as whole stages: `node corpus.mjs NODE_MODULES PACKAGE FOLDER`.
// The packages' own text is unchanged, except for the spelling of three's includes. FOLDER/flat has each stage again
// with its includes pasted in, since glslang follows includes only when it links, which takes a process a stage.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';

const [modules, name, folder] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(`${modules}/${name}/${path}`));
const paste = (text) =>
  text.replace(/#include "(.+?)"/g, (_, file) => paste(fs.readFileSync(`${folder}/${file}`, 'utf8')));
function write(file, ...parts) {
  fs.writeFileSync(`${folder}/${file}`, parts.join('\n'));
  fs.writeFileSync(`${folder}/flat/${file}`, paste(parts.join('\n')));
}
const defines = (values) => Object.entries(values).map(([key, value]) => `#define ${key} ${value}`).join('\n');
const flags = (names) => Object.fromEntries(names.split(/\s+/).filter(Boolean).map((flag) => [flag, 1]));
const highp = (types) => types.split(' ').map((type) => `precision highp ${type};`).join('\n');

function transitions() {
  for (const file of fs.readdirSync(`${modules}/${name}/transitions`)) {
    write(
      file.replace(/glsl$/, 'frag'),
      '#version 330 core',
      'uniform sampler2D from_, to_; uniform float progress, ratio; in vec2 uv_; out vec4 color_;',
      'vec4 getFromColor(vec2 p) { return texture(from_, p); }',
      'vec4 getToColor(vec2 p) { return texture(to_, p); }',
      fs.readFileSync(`${modules}/${name}/transitions/${file}`, 'utf8'),
      'void main() { color_ = transition(uv_); }',
    );
  }
}

async function three() {
  const { ShaderChunk, ShaderLib } = await load('build/three.module.js');
  const quoted = (text) => text.replace(/#include +<(\w+)>/g, '#include "$1.glsl"');
  for (const [chunk, text] of Object.entries(ShaderChunk)) fs.writeFileSync(`${folder}/${chunk}.glsl`, quoted(text));

  const header = `#version 320 es
    #define average average_ // glslang has a built-in of this name.
    ${highp('float sampler3D sampler2DArray sampler2DShadow samplerCubeShadow usampler2D')}
    ${defines({ texture2D: 'texture', textureCube: 'texture', texture2DLodEXT: 'textureLod', UNROLLED_LOOP_INDEX: 0 })}
    uniform mat4 viewMatrix; uniform vec3 cameraPosition; uniform bool isOrthographic;`;
  const vertex = `uniform mat4 modelMatrix, modelViewMatrix, projectionMatrix; uniform mat3 normalMatrix;
    in vec3 position, normal; in vec2 uv; in vec4 skinIndex, skinWeight;`;
  const fragment = `${defines({ varying: 'in', gl_FragColor: 'color_' })}
    out vec4 color_;
    vec4 linearToOutputTexel(vec4 c) { return c; }
    float luminance(vec3 c) { return c.g; }`;
  const counts = `SUN_LIGHTS DIR_LIGHTS POINT_LIGHTS SPOT_LIGHTS HEMI_LIGHTS RECT_AREA_LIGHTS CLIPPING_PLANES
    SPOT_LIGHT_COORDS SUN_LIGHT_SHADOWS DIR_LIGHT_SHADOWS POINT_LIGHT_SHADOWS SPOT_LIGHT_SHADOWS SPOT_LIGHT_MAPS
    SPOT_LIGHT_SHADOWS_WITH_MAPS LIGHT_PROBE_GRIDS`.split(/\s+/);
  const lights = (count) => ({
    ...Object.fromEntries(counts.map((what, index) => [`NUM_${what}`, count(index)])),
    UNION_CLIPPING_PLANES: count(6),
  });
  const program = (id, shader, values) => {
    const all = defines({ ...values, ...shader.defines });
    const raw = shader.vertexShader.includes('uniform mat4 modelViewMatrix');
    write(`${id}.vert`, header, all, defines({ attribute: 'in', varying: 'out' }), raw ? '' : vertex, quoted(shader.vertexShader));
    write(`${id}.frag`, header, all, fragment, quoted(shader.fragmentShader));
  };

  const maps = `MAP ALPHAMAP AOMAP LIGHTMAP EMISSIVEMAP DISPLACEMENTMAP ROUGHNESSMAP METALNESSMAP SPECULARMAP BUMPMAP
    CLEARCOATMAP SHEEN_COLORMAP IRIDESCENCEMAP THICKNESSMAP`.split(/\s+/);
  const lit = { ...lights((index) => (index < 9 ? 2 + (index % 3) : 1)), ...flags('USE_FOG USE_SHADOWMAP') };
  const morphs = { USE_MORPHTARGETS: 1, MORPHTARGETS_COUNT: 5, MORPHTARGETS_TEXTURE_STRIDE: 1 };
  const variants = {
    plain: lights(() => 0),
    lit: { ...lit, ...morphs, ...flags('SHADOWMAP_TYPE_PCF USE_SKINNING') },
    mapped: {
      ...lit,
      ...flags('SHADOWMAP_TYPE_VSM FOG_EXP2 USE_ALPHATEST'),
      ...Object.fromEntries(maps.flatMap((map) => [[`USE_${map}`, 1], [`${map}_UV`, 'uv']])),
    },
  };
  const needs = {
    depth: { DEPTH_PACKING: 3200 },
    backgroundCube: flags('USE_ENVMAP ENVMAP_TYPE_CUBE'),
    physical: flags('PHYSICAL USE_CLEARCOAT USE_SHEEN USE_IRIDESCENCE USE_DISPERSION USE_TRANSMISSION USE_ANISOTROPY'),
    DotScreenShader: { sRGBTransferOETF: 'linearToOutputTexel' },
    BokehShader: { RINGS: 3, SAMPLES: 4 },
  };
  for (const [id, shader] of Object.entries(ShaderLib)) {
    for (const [variant, values] of Object.entries(variants)) {
      program(`${id}-${variant}`, shader, { ...values, ...needs[id] });
    }
  }
  for (const file of fs.readdirSync(`${modules}/${name}/examples/jsm/shaders`)) {
    for (const [id, shader] of Object.entries(await load(`examples/jsm/shaders/${file}`))) {
      if (shader.fragmentShader) program(`${file.slice(0, -3)}-${id}`, shader, { ...variants.plain, ...needs[id] });
    }
  }
}

async function luma() {
  const withDependencies = (module) => [...(module.dependencies ?? []).flatMap(withDependencies), module];
  for (const [id, module] of Object.entries(await load('dist/index.js'))) {
    for (const [stage, extension] of [['vs', 'vert'], ['fs', 'frag']]) {
      // This stage defines one function twice, so no compiler accepts it.
      if (typeof module[stage] !== 'string' || `${id}.${stage}` === 'lambertMaterial.fs') continue;
      const parts = [...new Set(withDependencies(module))];
      const values = Object.entries(Object.assign({}, ...parts.map((part) => part.defines)));
      const variants = { default: values.filter(([, value]) => value !== false) };
      if (variants.default.length < values.length) variants.all = values;
      for (const [variant, chosen] of Object.entries(variants)) {
        const numbers = defines(Object.fromEntries(chosen.map(([key, value]) => [key, Number(value) || 1])));
        const texts = parts.map((part) => part[stage] ?? '');
        write(`${id}-${variant}.${extension}`, '#version 300 es', highp('float'), numbers, ...texts, 'void main() {}');
      }
    }
  }
}

fs.rmSync(folder, { recursive: true, force: true });
fs.mkdirSync(`${folder}/flat`, { recursive: true });
await { 'gl-transitions': transitions, three, '@luma.gl/shadertools': luma }[name]();
