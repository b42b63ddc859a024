uniform Camera { mat4 view; float zoom; } camera;
