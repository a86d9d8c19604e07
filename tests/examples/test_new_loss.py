from examples import new_loss


def test_the_generated_gradient_recovers_the_matrix_despite_outliers(capsys):
    assert new_loss.main() < 0.03
    assert "def generated(U, V, Y, seen, lambda_, delta)" in capsys.readouterr().out
