// c = a × b, from FP16 into FP32, in blocks of 64×32 on four PEs. Each PE holds 16 rows of a block
// of a and of c. PE0 loads the block of b into a Shared tile, and all four multiply by it together.
//
//     ptosim exec examples/gemm_four_pes.s --load a=a.bin --load b=b.bin --dump c=c.bin

    .equ ROWS, 128                          // a multiple of 64
    .equ COLUMNS, 96                        // a multiple of 32
    .equ DEPTH, 192                         // a multiple of 64, and at least 128

    .bss
a:  .zero ROWS * DEPTH * 2
b:  .zero DEPTH * COLUMNS * 2
c:  .zero ROWS * COLUMNS * 4

    .text
_start:
    C.BSTART.SYS
    ssrget 0x26, ->t                        // this PE's number
    slli t#1, 4, ->s0                       // s0: its first row in the block
    addtpc %tpcrel_hi(a), ->t
    addi t#1, %tpcrel_lo(a), ->s2
    addtpc %tpcrel_hi(b), ->t
    addi t#1, %tpcrel_lo(b), ->s3
    addtpc %tpcrel_hi(c), ->t
    addi t#1, %tpcrel_lo(c), ->s4
    hl.liu 2 * DEPTH, ->s5                  // the strides of a, b and c
    hl.liu 2 * COLUMNS, ->s6
    hl.liu 4 * COLUMNS, ->s7

.Lrows:
    C.BSTART.STD
    c.movi 0, ->s1                          // s1: the block's first column

.Lcolumns:
    C.BSTART.STD
    madd s0, s5, s2, ->a0
    add s3, s1<<1, ->a1
    add a0, s5, ->t
    subi t#1, 2 * 64, ->a2                  // the last block in this row of a
    TLOAD <ValidRow=16, ValidCol=64, FP16, ND2M16>, [a0, s5], ->T<2KB>
    TLOAD <Row=64, Col=32, FP16, PE0>, [a1, s6], ->S0<4KB>
    TMATMUL <M=64, N=32, K=64, FP16>, T#1, S0, ->U<2KB>

.Ldepth:
    C.BSTART.STD
    addi a0, 2 * 64, ->a0
    add a1, s6<<6, ->a1
    TLOAD <ValidRow=16, ValidCol=64, FP16, ND2M16>, [a0, s5], ->T<2KB>
    TLOAD <Row=64, Col=32, FP16, PE0>, [a1, s6], ->S0<4KB>
    TMATMUL.ACC <M=64, N=32, K=64, FP16>, U#1, T#1, S0, ->U<2KB>
    C.BSTART.STD COND, .Ldepth
    setc.ne a0, a2

    C.BSTART.STD
    madd s0, s7, s4, ->t
    add t#1, s1<<2, ->a0
    TSTORE <ValidRow=16, ValidCol=32, FP32, M162ND>, U#1, [a0, s7]

    C.BSTART.STD COND, .Lcolumns
    addi s1, 32, ->s1
    setc.ltui s1, COLUMNS

    C.BSTART.STD COND, .Lrows
    addi s0, 64, ->s0
    setc.ltui s0, ROWS

    C.BSTART.SYS
    c.movi 0, ->a0
    addi zero, 93, ->x1                     // exit(0)
    acrc 1
    C.BSTOP
