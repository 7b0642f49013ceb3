// Typed setters, lifetimes and refusals, on the cooked `lamp.json`. Values are worked out by hand.

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "matdag.h"

#define REFUSED(call, cause) assert(!(call) && strstr(matdag_last_error(), cause))

// The one uniform is color * 2^stops * (on ? count : 0).
static bool has_red(MatdagInstance *instance, float red) {
    MatdagUniforms uniforms;
    return matdag_instance_flush(instance, &uniforms) && !memcmp(uniforms.bytes.data, &red, 4);
}

int main(int count, char **arguments) {
    static uint8_t bytes[1 << 20];
    assert(count == 2 && !*matdag_last_error());
    FILE *file = fopen(arguments[1], "rb");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    REFUSED(matdag_material_load(bytes, size / 2), "corrupt");
    REFUSED(matdag_material_load(NULL, 0), "`bytes` is NULL");
    REFUSED(matdag_material_open("absent.mdag"), "absent.mdag");
    REFUSED(matdag_instance_new(NULL), "`material` is NULL");

    MatdagBytes image;
    MatdagMaterial *material = matdag_material_load(bytes, size);
    MatdagInstance *lamp = matdag_instance_new(material);
    REFUSED(matdag_material_embedded_image(material, "color", &image), "embedded");
    matdag_material_free(material);
    memset(bytes, 0, size);

    const float color[5] = {0.25f, 0, 0, 1, 0}, stops = 3, infinite = INFINITY;
    assert(has_red(lamp, 1));
    assert(matdag_instance_set_floats(lamp, "color", color, 4) && has_red(lamp, 0.25f));
    assert(matdag_instance_set_floats(lamp, "stops", &stops, 1) && has_red(lamp, 2));
    assert(matdag_instance_set_int(lamp, "count", 5) && has_red(lamp, 10));

    REFUSED(matdag_instance_set_floats(lamp, "colour", color, 4), "colour");
    REFUSED(matdag_instance_set_floats(lamp, "color", color, 2), "type-mismatch");
    REFUSED(matdag_instance_set_floats(lamp, "color", color, 5), "not 5");
    REFUSED(matdag_instance_set_floats(lamp, "stops", &infinite, 1), "stops");
    REFUSED(matdag_instance_set_bool(lamp, "\xff", true), "UTF-8");
    REFUSED(matdag_instance_flush(lamp, NULL), "`out` is NULL");

    MatdagInstance *child = matdag_instance_child(lamp);
    matdag_instance_free(lamp);
    assert(matdag_instance_set_bool(child, "on", false) && has_red(child, 0));
    assert(matdag_instance_reset(child, "on") && has_red(child, 10));

    MatdagShader shader;
    assert(matdag_instance_shader(child, &shader) && shader.variant == 0);
    assert(matdag_instance_set_bool(child, "tinted", true));
    assert(matdag_instance_shader(child, &shader) && shader.variant == 1);
    matdag_instance_free(child);
    matdag_instance_free(NULL);
    return 0;
}
