// Loads a cooked material, sets parameters, and prints what an engine would upload.
//
//     uniforms MATERIAL.mdag [NAME VALUE]...

#include <stdio.h>
#include <stdlib.h>

#include "matdag.h"

static void require(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "%s\n", matdag_last_error());
        exit(1);
    }
}

static void upload(MatdagInstance *instance) {
    MatdagShader shader;
    MatdagUniforms uniforms;
    require(matdag_instance_shader(instance, &shader));
    require(matdag_instance_flush(instance, &uniforms));
    printf("%s %zu+%zu ", shader.hash, uniforms.changed_offset, uniforms.changed_size);
    for (size_t at = 0; at < uniforms.bytes.size; at++) {
        printf("%02x", uniforms.bytes.data[at]);
    }
    printf("\n");
}

int main(int count, char **arguments) {
    MatdagMaterial *material = matdag_material_open(count > 1 ? arguments[1] : NULL);
    require(material != NULL);
    MatdagInstance *instance = matdag_instance_new(material);
    require(instance != NULL);

    upload(instance);
    for (int at = 2; at < count; at += 2) {
        require(matdag_instance_set_text(instance, arguments[at], arguments[at + 1]));
        upload(instance);
    }

    MatdagBytes reflection;
    MatdagShader shader;
    require(matdag_material_reflection(material, &reflection));
    require(matdag_instance_shader(instance, &shader));
    fwrite(reflection.data, 1, reflection.size, stdout);
    fwrite(shader.wgsl.data, 1, shader.wgsl.size, stdout);
    fwrite(shader.library.data, 1, shader.library.size, stdout);

    matdag_instance_free(instance);
    matdag_material_free(material);
    return 0;
}
