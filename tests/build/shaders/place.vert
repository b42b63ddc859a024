uniform mat4 model;
