def euler_is_first_order():
    return ""


def scalar_limit():
    return ""
