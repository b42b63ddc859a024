// The attributes of `Vertex`, and the uniforms of `InstanceUniforms`, which a batch gives a value for each instance.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec4 uvs;
layout(location = 4) in vec4 color;

uniform mat4 model, previous_model;
uniform mat3 normal_matrix;
