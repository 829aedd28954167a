// Ready programs, each with the tiles that it reads.

const matrix = (rows, columns, value) =>
  Array.from({ length: rows }, (_, row) =>
    Array.from({ length: columns }, (_, column) => value(row, column)),
  );

const scattered = (row, column) => ((column * column * 7 + column * 11 + row * 29 + 5) % 61) - 24;

const cubeBytes = (value) => ({
  data_type: "U8",
  layout: "CUBE_M16",
  values: matrix(6, 16, value),
});

const interleaved = (_, column) => (column % 2) * 8 + ((column % 8) >> 1);

const permuteTiles = (index) => [
  cubeBytes((row, column) => 16 * row + column),
  cubeBytes((row, column) => 128 + 16 * row + column),
  cubeBytes(index),
];

const PERMUTE = `BSTART.TEPL TPERMUTE, U8
B.IOT t#3, t#2, mask=1111
B.IOT t#1, mask=1111, last, ->u<256B>
BSTOP
`;

const ODD_ONES = { "0,3": "nan", "1,6": "inf", "2,9": "-inf", "3,1": "-0.0" };

export const EXAMPLES = [
  {
    title: "Sort",
    assembly: `// Sort each row in one group of 16. Point at
// a result to see where it came from.
BSTART.TEPL TSORT, FP32
C.B.DIMI 16, ->lb0                // group width
B.IOT t#1, mask=1111, ->u<512B>   // values
B.IOT mask=1111, last, ->m<512B>  // old places
BSTOP
`,
    tiles: [
      {
        data_type: "FP32",
        capacity_bytes: 512,
        values: matrix(
          6,
          16,
          (row, column) => ODD_ONES[[row, column]] ?? scattered(row, column) / 2,
        ),
      },
    ],
  },
  {
    title: "Permute",
    assembly: `// Interleave the bytes of two CUBE tiles.
// In each cell's row of 8 bytes, index 0..7
// picks from the left and 8..15 from the right.
// Point at a result to see where it came from.
${PERMUTE}`,
    tiles: permuteTiles(interleaved),
  },
  {
    title: "Matmul",
    assembly: `// D = A × B on CUBE tiles, then D + A × B.
// Press Step to go through it a bundle at a time.
TMATMUL <M=8,N=16,K=8,FP16>, T#2, T#1, ->U<1KB>
TMATMUL_ACC <M=8,N=16,K=8,FP16>, U#1, T#2, T#1, ->M<1KB>
`,
    tiles: [
      {
        data_type: "FP16",
        layout: "CUBE_M16",
        values: matrix(8, 8, (row, column) => row - column),
      },
      {
        data_type: "FP16",
        layout: "CUBE_N8",
        values: matrix(8, 16, (row, column) => ((row + column) % 5) / 2),
      },
    ],
  },
  {
    title: "A fault",
    assembly: `// The same interleaving, but one index
// reaches beyond both sources' cell rows.
${PERMUTE}`,
    tiles: permuteTiles((row, column) =>
      row === 2 && column === 5 ? 16 : interleaved(row, column),
    ),
  },
  {
    title: "Four PEs",
    start: "all",
    assembly: `// A and B are Shared tiles, and each PE makes
// 16 rows of the product. Choose a PE to see
// its part.
TMATMUL <M=64, N=8, K=8, FP16>, S0, S1, ->U<512B>
`,
    tiles: [
      { shared_id: 0, data_type: "FP16", values: matrix(64, 8, (row, column) => row - 4 * column) },
      {
        shared_id: 1,
        data_type: "FP16",
        values: matrix(8, 8, (row, column) => Number(row <= column)),
      },
    ],
  },
  {
    title: "A loop",
    start: "pes=1",
    assembly: `// y = x * x + x, a row at a time. Click a line's
// number for a breakpoint, or look at y in Memory.
    .data
x:  .fill 16, 4, 0x3f800000
    .float 1, 2, 3, 4, 5, 6, 7, 8
    .float 9, 10, 11, 12, 13, 14, 15, 16
    .fill 16, 4, 0xbf000000
y:  .zero 3 * 64
done: .ascii "done\\n"

    .text
_start:
    C.BSTART.STD
    addtpc %tpcrel_hi(x), ->t
    addi t#1, %tpcrel_lo(x), ->a0
    addi a0, 3 * 64, ->a1
    addi a0, 3 * 64, ->a2
row:
    TLOAD <Row=1, Col=16, FP32>, [a0], ->T<128B>
    TMUL <Row=1, Col=16, FP32>, T#1, T#1, ->U<128B>
    TADD <Row=1, Col=16, FP32>, U#1, T#1, ->M<128B>
    TSTORE <Row=1, Col=16, FP32>, M#1, [a1]
    C.BSTART.STD COND, row
    addi a0, 64, ->a0
    addi a1, 64, ->a1
    setc.ne a0, a2

    C.BSTART.SYS
    addi zero, 1, ->a0      // a1 has come to done
    addi zero, 5, ->a2
    addi zero, 64, ->x1     // write
    acrc 1
    C.BSTOP
`,
  },
];
