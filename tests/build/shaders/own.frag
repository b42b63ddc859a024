#include <uniforms>
