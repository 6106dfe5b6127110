package dev.sarm.cpu;

import dev.sarm.spi.View;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Ranks atoms by their products in the working precision, each times a weight. */
@SuppressWarnings("ArrayRecordComponent")
record ExactRanking(AtomProducts products, double[] weights, CpuParts parts) implements Ranking {
    @Override
    public int[][] lists(View residuals, int length, boolean signed) {
        return lists(
                residuals,
                length,
                signed,
                new double[residuals.rows()],
                Collections.nCopies(residuals.rows(), new int[0]));
    }

    /** Lists only the atoms whose strength exceeds each residual's own floor, and that are not among its known ones. */
    int[][] lists(View residuals, int length, boolean signed, double[] floors, List<int[]> known) {
        Buckets[] buckets = new Buckets[residuals.rows()];
        Arrays.setAll(buckets, row -> new Buckets(Ranking.buckets(length), floors[row]));
        double[] line = new double[AtomProducts.TILE_ATOMS];
        DoubleBuffer buffer = DoubleBuffer.wrap(line);
        for (int tile = 0; tile < products.tiles(); tile++) {
            int first = tile * AtomProducts.TILE_ATOMS;
            products.withTile(residuals, tile, block -> {
                for (int row = 0; row < block.rows(); row++) {
                    parts.read(block.row(row), buffer);
                    for (int atom : known.get(row)) {
                        if (atom >= first && atom < first + line.length) {
                            line[atom - first] = 0;
                        }
                    }
                    buckets[row].see(line, first, block.columns(), weights, signed);
                }
            });
        }
        return Arrays.stream(buckets).map(own -> own.strongest(length)).toArray(int[][]::new);
    }

    private static final class Buckets {
        private final double[] strengths;
        private final int[] atoms;

        Buckets(int count, double floor) {
            strengths = new double[count];
            atoms = new int[count];
            Arrays.fill(strengths, floor);
            Arrays.fill(atoms, -1);
        }

        void see(double[] products, int first, int count, double[] weights, boolean signed) {
            for (int j = 0, bucket = first % atoms.length; j < count; j++) {
                double strength = weights[first + j] * (signed ? Math.abs(products[j]) : products[j]);
                if (strength > strengths[bucket]) {
                    strengths[bucket] = strength;
                    atoms[bucket] = first + j;
                }
                bucket = bucket + 1 == atoms.length ? 0 : bucket + 1;
            }
        }

        /** The bits of a positive value are in its order, and its last ones make room for the bucket. */
        int[] strongest(int length) {
            long[] keys = new long[atoms.length];
            int count = 0;
            for (int bucket = 0; bucket < atoms.length; bucket++) {
                if (atoms[bucket] >= 0) {
                    keys[count++] = (Double.doubleToRawLongBits(strengths[bucket]) & ~0xFFFFL) | bucket;
                }
            }
            Arrays.sort(keys, 0, count);
            int[] list = new int[Math.min(length, count)];
            for (int i = 0; i < list.length; i++) {
                list[i] = atoms[(int) (keys[count - 1 - i] & 0xFFFF)];
            }
            return list;
        }
    }
}
