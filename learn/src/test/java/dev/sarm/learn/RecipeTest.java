package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.InvalidInputException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RecipeTest {
    @ParameterizedTest
    @MethodSource("dev.sarm.learn.Recipe#names")
    void aPrintedRecipeReadsBackUnchanged(String name) {
        Recipe recipe = Recipe.named(name);
        assertThat(recipe.name()).isEqualTo(name);
        assertThat(Recipe.parse(recipe.toJson()).toJson()).isEqualTo(recipe.toJson());
    }

    @Test
    void defaultsAreWrittenOutAndAWindowsFileReadsAlike() {
        String plain = "{\"layers\": [{\"type\": \"normalize\"}],\n\"head\": {\"loss\": \"ridge\"}}";
        assertThat(Recipe.parse(plain).toJson()).contains("\"by\": \"norm\"", "\"passes\": 4");
        assertThat(Recipe.parse("\uFEFF" + plain.replace("\n", "\r\n")).toJson())
                .isEqualTo(Recipe.parse(plain).toJson());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'type':'conv'}                                            | layer 1: 'type' must be one of patch-arm
            {'type':'patch-arm','size':3}                              | layer 1: 'atoms' is missing
            {'type':'patch-arm','size':3.5,'atoms':2}                  | 'size' must be a whole number from 1 to 63, not 3.5
            {'type':'patch-arm','size':3,'atoms':2,'zero':0.5}         | unknown setting 'zero'; the settings are type, size, atoms, zeros
            {'type':'patch-arm','size':3,'atoms':2,'zeros':50}         | 'zeros' must be a number from 0.0 to 0.999
            {'type':'patch-arm','size':3,'atoms':2,'pool':{'method':'max'}} | layer 1, pool: give either 'stride' or 'grid'
            {'type':'normalize','type':'normalize'}                    | uplicate
            {'type':                                                   | (line 1)
            7                                                          | 'layers' must be a list of objects
            """)
    void aMistakeIsNamed(String layer, String message) {
        String json = ("{'layers':[" + layer + "],'head':{'loss':'ridge'}}").replace('\'', '"');
        assertThatThrownBy(() -> Recipe.parse(json))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void numbersSortAsNumbersBeforeText() {
        assertThat(Labels.of(List.of("10", "cat", "9", "-1", "0.5", "9")).classes())
                .containsExactly("-1", "0.5", "9", "10", "cat");
    }
}
