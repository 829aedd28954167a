// Softmax of each row of x, into y. Each PE takes every fourth band of 8 rows, and passes over it
// twice in tiles of 16 columns: once for the rows' maxima and sums, and once to normalise.
//
//     ptosim exec examples/softmax.s
//     ptosim exec examples/softmax.s --load x=scores.bin --dump y=shares.bin

    .equ ROWS, 64                           // a multiple of 32
    .equ COLUMNS, 128                       // a multiple of 16
    .equ STRIDE, 4 * COLUMNS
    .equ BAND, 8 * STRIDE

    .data
lowest:
    .float -1e30
title:
    .asciz "softmax(1, 2, 3, 4) ="
    .balign 64
x:  .float 1, 2, 3, 4                       // the first row has four scores,
    .fill COLUMNS - 4, 4, 0xff800000        // and -inf masks the rest of it
    .zero (ROWS - 1) * STRIDE
y:  .zero ROWS * STRIDE

    .text
_start:
    C.BSTART.SYS
    ssrget 0x26, ->s0                       // this PE's number
    hl.liu BAND, ->t
    mul s0, t#1, ->s1                       // s1: where its band begins in x and in y
    addtpc %tpcrel_hi(x), ->t
    addi t#1, %tpcrel_lo(x), ->s2
    addtpc %tpcrel_hi(y), ->t
    addi t#1, %tpcrel_lo(y), ->s3
    lwu.pcr [lowest], ->s4
    hl.liu STRIDE, ->s5

.Lband:
    // Hand u holds what outlives a round of the loop: u#2 is the maxima, and u#1 the sums.
    TEXPANDS <Row=8, Col=1, FP32>, [s4], ->U<128B>
    TEXPANDS <Row=8, Col=1, FP32>, [zero], ->U<128B>
    C.BSTART.STD
    add s2, s1, ->a0
    add a0, s5, ->a2                        // the end of the band's first row

.Lmeasure:
    TLOAD <Row=8, Col=16, FP32>, [a0, s5], ->M<512B>
    TROWMAX <Row=8, Col=16, FP32>, M#1, ->T<128B>
    TMAX <Row=8, Col=1, FP32>, U#2, T#1, ->U<128B>
    TSUB <Row=8, Col=1, FP32>, U#3, U#1, ->T<128B>          // the old sums fade by exp(old - new)
    TEXP <Row=8, Col=1, FP32>, T#1, ->T<128B>
    TMUL <Row=8, Col=1, FP32>, U#2, T#1, ->N<128B>
    TROWEXPANDSUB <Row=8, Col=16, FP32>, M#1, U#1, ->T<512B>
    TEXP <Row=8, Col=16, FP32>, T#1, ->T<512B>
    TROWSUM <Row=8, Col=16, FP32>, T#1, ->T<128B>
    TADD <Row=8, Col=1, FP32>, N#1, T#1, ->U<128B>
    C.BSTART.STD COND, .Lmeasure            // a block branches at its end, if setc says so
    addi a0, 4 * 16, ->a0
    setc.ne a0, a2

    TRECIP <Row=8, Col=1, FP32>, U#1, ->N<128B>
    C.BSTART.STD
    add s2, s1, ->a0
    add s3, s1, ->a1

.Lnormalise:
    TLOAD <Row=8, Col=16, FP32>, [a0, s5], ->T<512B>
    TROWEXPANDSUB <Row=8, Col=16, FP32>, T#1, U#2, ->T<512B>
    TEXP <Row=8, Col=16, FP32>, T#1, ->T<512B>
    TROWEXPANDMUL <Row=8, Col=16, FP32>, T#1, N#1, ->T<512B>
    TSTORE <Row=8, Col=16, FP32>, T#1, [a1, s5]
    C.BSTART.STD COND, .Lnormalise
    addi a0, 4 * 16, ->a0
    addi a1, 4 * 16, ->a1
    setc.ne a0, a2

    C.BSTART.STD COND, .Lband
    hl.addi s1, 4 * BAND, ->s1
    setc.ltui s1, ROWS * STRIDE

    C.BSTART.STD COND, .Lexit               // PE0 made the first row, so it alone prints
    setc.ne s0, zero
    C.BSTART.STD CALL, print
    c.setret .Lexit, ->ra
    c.movr s3, ->a0

.Lexit:
    C.BSTART.SYS
    c.movi 0, ->a0
    addi zero, 93, ->x1                     // exit(0)
    acrc 1
    C.BSTOP

// Prints the title, and the four numbers at a0 to four places. Each is between 0 and 1.
print:
    C.BSTART.STD
    hl.liu 0x10000000, ->x0                 // a byte stored here is printed
    addtpc %tpcrel_hi(title), ->t
    addi t#1, %tpcrel_lo(title), ->a1
    addi a0, 4 * 4, ->a2
1:  C.BSTART.STD COND, 1b
    hl.lbui.po [a1, 1], ->t, a1
    sbi t#1, [x0, 0]
    lbui [a1, 0], ->t
    setc.ne t#1, zero
2:  C.BSTART.FP
    hl.lwui.po [a0, 4], ->u, a0
    hl.liu 10000, ->a4                      // a4: the place of the next digit
    ucvtf.ud2fs a4, ->t
    fmul.fs u#1, t#1, ->t
    fcvtn.fs2ud t#1, ->a3                   // a3: what is left to print
    addi zero, ' ', ->t
    sbi t#1, [x0, 0]
3:  C.BSTART.STD COND, 4f
    hl.div a3, a4, ->t, a3
    addi t#1, '0', ->t
    sbi t#1, [x0, 0]
    setc.nei a4, 10000
    C.BSTART.STD
    addi zero, '.', ->t
    sbi t#1, [x0, 0]
4:  C.BSTART.STD COND, 3b
    c.movi 10, ->t
    div a4, t#1, ->a4
    setc.ne a4, zero
    C.BSTART.STD COND, 2b
    setc.ne a0, a2
    C.BSTART.STD RET
    c.movi '\n', ->t
    sbi t#1, [x0, 0]
    c.setc.tgt ra
    C.BSTOP
